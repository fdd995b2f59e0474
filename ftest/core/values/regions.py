"""How regions (ISO 3166 codes) write dates and numbers."""


def _codes(text: str) -> frozenset[str]:
    return frozenset(text.split())


MONTH_FIRST = _codes("US AS GU MP PR UM VI FM MH PW PH")
YEAR_FIRST = _codes("CN HU JP KP KR LT MN TW")
EITHER_FIRST = _codes("CA ZA")
ORTHODOX_EASTER = _codes("BG BY CY ET GE GR MD ME MK RO RS RU UA")
DECIMAL_COMMA = _codes(
    "AL AM AR AT AZ BA BE BG BO BR BY CL CO CR CZ DE DK EC EE ES FI FR GE GR HR HU ID IS IT KZ LT LU LV MD "
    "ME MK NL NO PL PT PY RO RS RU SE SI SK TR UA UY VE VN ZA"
)

_CURRENCY = dict.fromkeys(_codes("AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK"), "EUR") | {
    code[:2]: code
    for code in _codes(
        "USD GBP JPY CNY INR CAD AUD NZD CHF SEK NOK DKK PLN CZK HUF BRL MXN ZAR KRW SGD HKD PHP ILS"
    )
}


def home_currency(region: str) -> str | None:
    return _CURRENCY.get(region)


CURRENCY_CODES = frozenset(_CURRENCY.values())
