"""Whether the model that answered is the one that was asked for."""

import re
from collections.abc import Collection

_MONTH_DAY = r"(?:0[1-9]|1[0-2])-?(?:0[1-9]|[12]\d|3[01])"
_FULL_DATE = rf"20\d\d-?{_MONTH_DAY}"


def same_model(asked: str, served: str) -> bool:
    """Whether the name in a reply is one that a server gives to the model asked for."""
    return _is_named(asked, served) or _is_named_without_owner(asked, served)


def listed_as(asked: str, listed: Collection[str]) -> str | None:
    """The entry of a server's list that answers to this name."""
    if asked in listed:
        return asked
    for served in listed:
        if _is_named(asked, served):
            return served
    # mlx-serve gives a name that it does not know to its default model, which it lists first.
    first = next(iter(listed), None)
    return first if first and _is_named_without_owner(asked, first) else None


def is_listed(asked: str, listed: Collection[str]) -> bool:
    return listed_as(asked, listed) is not None


def _is_named(asked: str, served: str) -> bool:
    """Ids are exact, but llama.cpp names a model after its file, and a host adds a date to an alias."""
    asked, served = _bare(asked), _bare(served)
    if served.lower().endswith(".gguf"):
        return _file_stem(asked) == _file_stem(served)
    return asked == served or _is_release_of(asked, served)


def _is_named_without_owner(asked: str, served: str) -> bool:
    """mlx-serve may know a model by its folder alone, and a gateway by its provider's own name for it."""
    return _is_named(_last_part(asked), served)


def _is_release_of(alias: str, served: str) -> bool:
    """A short date needs care: on a model hub, NAME-2507 is another model than NAME."""
    if alias.endswith("-latest"):
        date = rf"{_FULL_DATE}|\d{{3,4}}"
    elif "/" in alias:
        date = _FULL_DATE
    else:
        date = f"{_FULL_DATE}|{_MONTH_DAY}"
    return bool(re.fullmatch(rf"{re.escape(alias.removesuffix('-latest'))}[-@](?:{date})", served))


def _bare(name: str) -> str:
    """Less what Gemini and Ollama add to every name."""
    return name.removeprefix("models/").removesuffix(":latest")


def _last_part(name: str) -> str:
    return re.split(r"[/\\]", name.rstrip("/\\"))[-1]


def _file_stem(name: str) -> str:
    return _last_part(name).lower().removesuffix(".gguf")
