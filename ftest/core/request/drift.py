"""Whether the model that answered is the one that was asked for."""

import re
from collections.abc import Iterable


def same_model(asked: str, served: str) -> bool:
    """Ids are exact, but Ollama adds `:latest`, and llama.cpp names its model after the file."""
    if asked.removesuffix(":latest") == served.removesuffix(":latest"):
        return True
    return served.lower().endswith(".gguf") and _stem(asked) == _stem(served)


def is_listed(asked: str, listed: Iterable[str]) -> bool:
    return any(same_model(asked, served) for served in listed)


def _stem(name: str) -> str:
    return re.split(r"[/\\]", name)[-1].lower().removesuffix(".gguf")
