"""Pronouns, named by their subject form."""

import re

_FAMILIES = {
    "he": "he him his himself",
    "she": "she her hers herself",
    "they": "they them their theirs themself themselves",
    "it": "it its itself",
    "xe": "xe xem xyr xyrs xemself",
    "ey": "ey em eir eirs emself",
    "fae": "fae faer faers faerself",
    # Two families share the subject "ze", so each keeps its object form.
    "ze": "ze",
    "zir": "zir zirs zirself",
    "hir": "hir hirs hirself",
}
_FAMILY = {form: family for family, forms in _FAMILIES.items() for form in forms.split()}
_BETWEEN = re.compile(r"[/,&|-]")


def read_pronoun(text: str) -> str | None:
    """`she/her` is `she`. Mixed pronouns keep their order, which states a preference: `she/they`."""
    forms = _BETWEEN.sub(" ", text.strip("().").removesuffix(" pronouns")).split()
    families = [_FAMILY.get(form, "") for form in forms if form not in ("and", "or")]
    return "/".join(dict.fromkeys(families)) if families and all(families) else None
