"""Which model to ask, and how."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

DEFAULT_URL = "http://127.0.0.1:1234/v1/chat/completions"
DEFAULT_MODEL = "mlx-community/gemma-4-31b-it-8bit"
KEY_VARIABLE = "AATOOLKIT_FTEST_API_KEY"


@dataclass(frozen=True)
class ModelSettings:
    model: str = DEFAULT_MODEL
    url: str = DEFAULT_URL
    api_key: str | None = field(default=None, repr=False)
    temperature: float = 0.2
    max_tokens: int = 2048
    timeout: float = 300
    seed: int | None = None
    thinking: bool = False
    schema: bool = True
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    jobs: int = 1  # requests that may be in flight at once
    key_variable: str = KEY_VARIABLE  # where a message tells the user to put the key


def from_environment(
    environment: Mapping[str, str], model: str | None = None, url: str | None = None
) -> ModelSettings:
    """What is given wins over the environment, and that over the defaults."""
    return ModelSettings(
        model=model or environment.get("AATOOLKIT_FTEST_MODEL") or DEFAULT_MODEL,
        url=url or environment.get("AATOOLKIT_FTEST_URL") or DEFAULT_URL,
        api_key=environment.get(KEY_VARIABLE) or None,
    )
