"""Which model judges, and how it is asked."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from ftest.core.errors import InputError
from ftest.core.request.settings import ModelSettings

JUDGE_KEY_VARIABLE = "AATOOLKIT_FTEST_JUDGE_API_KEY"

_DEFAULT_PORTS = {"http": 80, "https": 443}


def judge_kind(environment: Mapping[str, str], given: str | None) -> str:
    kind = (given or environment.get("AATOOLKIT_FTEST_JUDGE") or "table").lower()
    if kind not in ("table", "llm", "exact"):
        raise InputError(f"-judge is table, llm or exact, not {kind!r}")
    return kind


def settings_for_judge(
    environment: Mapping[str, str], main: ModelSettings, model: str | None, url: str | None
) -> ModelSettings:
    """The model's limits and its use of a schema carry over; its sampling and further fields do not."""
    url = url or environment.get("AATOOLKIT_FTEST_JUDGE_URL") or main.url
    own_key = environment.get(JUDGE_KEY_VARIABLE)
    shares_key = not own_key and _origin(url) == _origin(main.url)
    return ModelSettings(
        model=model or environment.get("AATOOLKIT_FTEST_JUDGE_MODEL") or main.model,
        url=url,
        api_key=main.api_key if shares_key else own_key or None,
        key_variable=main.key_variable if shares_key else JUDGE_KEY_VARIABLE,
        temperature=0,
        max_tokens=main.max_tokens,
        timeout=main.timeout,
        schema=main.schema,
        jobs=main.jobs,
    )


def _origin(url: str) -> object:
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return url  # the client will refuse it
