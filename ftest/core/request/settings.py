"""Which model to ask, and how: the one declaration that flags, keywords and saved runs share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, cast, get_args
from urllib.parse import urlsplit

from ftest.core.errors import InputError

KEY_VARIABLE = "AATOOLKIT_FTEST_API_KEY"
JUDGE_KEY_VARIABLE = "AATOOLKIT_FTEST_JUDGE_API_KEY"

JudgeKind = Literal["table", "llm", "exact"]

_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class RequestSettings:
    """What shapes a request, and so what a run saves. It has no place for a key.

    A temperature is always a float, so that `0` and `0.0` make the same request.
    """

    model: str = "mlx-community/gemma-4-31b-it-8bit"
    url: str = "http://127.0.0.1:1234/v1/chat/completions"
    temperature: float = 0.2
    max_tokens: int = 2048
    thinking: bool = False
    schema: bool = True
    seed: int | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    retries: int = 1  # further requests for a turn whose reply cannot be read

    def __post_init__(self) -> None:
        object.__setattr__(self, "temperature", float(self.temperature))


@dataclass(frozen=True)
class ModelSettings(RequestSettings):
    """Request settings, with what a client needs to send them. Raises InputError if one is out of range."""

    api_key: str | None = field(default=None, repr=False)
    key_variable: str = KEY_VARIABLE  # where a message tells the user to put the key
    timeout: float = 300
    jobs: int = 1  # requests that may be in flight at once

    def __post_init__(self) -> None:
        if not 0 < self.timeout < math.inf or not math.isfinite(self.temperature):
            raise InputError("-timeout must be a number above 0, and -temperature a number")
        if self.temperature < 0 or self.max_tokens < 1:
            raise InputError("-temperature must be 0 or more, and -max-tokens 1 or more")
        if not isinstance(self.retries, int) or self.retries < 0:
            raise InputError("-retries must be a whole number, 0 or more")
        super().__post_init__()


def model_settings(environment: Mapping[str, str], given: Mapping[str, Any]) -> ModelSettings:
    """The given settings, over those of the environment, over the defaults. None or "" is not given."""
    from_environment = {
        "model": environment.get("AATOOLKIT_FTEST_MODEL"),
        "url": environment.get("AATOOLKIT_FTEST_URL"),
        "api_key": environment.get(KEY_VARIABLE),
    }
    return ModelSettings(**_filled(from_environment) | _filled(given))


def settings_for_judge(
    environment: Mapping[str, str], main: ModelSettings, given: Mapping[str, Any]
) -> ModelSettings:
    """The given settings, over those of the environment, over what carries over from the main model.

    Its name, limits and use of a schema carry over; its sampling and further fields do not. Its key goes
    only to its own server.
    """
    url = given.get("url") or environment.get("AATOOLKIT_FTEST_JUDGE_URL") or main.url
    usual = replace(
        main,
        model=environment.get("AATOOLKIT_FTEST_JUDGE_MODEL") or main.model,
        url=url,
        temperature=0,
        thinking=False,
        seed=None,
        extra_body={},
        retries=0,
    )
    own_key = environment.get(JUDGE_KEY_VARIABLE) or None
    if own_key or _origin(url) != _origin(main.url):
        usual = replace(usual, api_key=own_key, key_variable=JUDGE_KEY_VARIABLE)
    return replace(usual, **_filled(given))


def read_judge_kind(environment: Mapping[str, str], given: str | None) -> JudgeKind:
    """The judge that is given, or else the environment's, or else the synonym table."""
    spelt = (given or environment.get("AATOOLKIT_FTEST_JUDGE") or "table").lower()
    if spelt not in get_args(JudgeKind):
        raise InputError(f"-judge is table, llm or exact, not {spelt!r}")
    return cast(JudgeKind, spelt)


def _filled(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value not in (None, "")}


def _origin(url: str) -> object:
    """The scheme, host and port, however they are spelt."""
    url = url.strip()
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS.get(parts.scheme)
    except ValueError:
        return url  # the client will refuse it
