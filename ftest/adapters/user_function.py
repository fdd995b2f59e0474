"""The user's own extractor: finding it, calling it, and telling its outages from its mistakes."""

import inspect
import sys
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING

from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.records.extraction import Context

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_STARTING = Lock()
# By name, so that no HTTP library is imported just to recognise its errors.
_CONNECTION_ERRORS = frozenset(
    (
        "ConnectionError",
        "TimeoutError",
        "gaierror",
        "EndpointError",
        "APIConnectionError",
        "TransportError",
        "URLError",
        "IncompleteRead",
    )
)
_HTTP_ERRORS = frozenset(("APIStatusError", "HTTPStatusError", "HTTPError", "ClientResponseError"))
_NOT_ITS_FAULT = (401, 403, 408, 409, 429)


def load_function(spelt: str) -> Callable[[Context], object]:
    """`package.module:function`, looked for in the working folder first; or `path/to/file.py:function`."""
    source, _, name = spelt.rpartition(":")
    if not source or not name:
        raise InputError(f"-extractor takes MODULE:FUNCTION or FILE.py:FUNCTION, not {spelt!r}")
    folder, module_name = Path.cwd(), source
    if source.endswith(".py"):
        if not Path(source).is_file():
            raise InputError(f"-extractor: no file {source}")
        folder, module_name = Path(source).resolve().parent, Path(source).stem
    sys.path.insert(0, str(folder))
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"-extractor: importing {source} raised {type(error).__name__}: {error}") from None
    function: Callable[[Context], object] | None = getattr(module, name, None)
    if function is None or not callable(function):
        close = nearest(name, (key for key, value in vars(module).items() if callable(value)))
        hint = f"; did you mean {close}?" if close else ""
        raise InputError(f"-extractor: {source} has no function {name}{hint}")
    return function


def call_function(function: Callable[[Context], object], context: Context) -> object:
    """What the function returns. An async one always runs on the same loop, which its connections need."""
    answer = function(context)
    if not inspect.isawaitable(answer):
        return answer
    import asyncio

    with _STARTING:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(_awaited(answer), loop).result()


@cache
def _loop() -> "AbstractEventLoop":
    """On a thread of its own, so that the caller's thread may be running another."""
    import asyncio

    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, daemon=True).start()
    return loop


async def _awaited(answer: Awaitable[object]) -> object:
    try:
        return await answer
    except SystemExit as error:  # it would end the loop
        raise RuntimeError(f"it called exit({error.code!r})") from None


def is_outage(error: BaseException) -> bool:
    """Whether a server that was unreachable, busy or locked is anywhere in the chain of causes."""
    chain = [error]
    for link in chain:
        causes = [link.__cause__, link.__context__]
        if isinstance(link, BaseExceptionGroup):
            causes += link.exceptions
        chain += [cause for cause in causes if cause is not None and cause not in chain]
    return any(map(_is_outage_itself, chain))


def _is_outage_itself(error: BaseException) -> bool:
    kinds = {kind.__name__ for kind in type(error).__mro__}
    status = getattr(getattr(error, "response", None), "status_code", None) or getattr(error, "status", None)
    if isinstance(status, int) and kinds & _HTTP_ERRORS:
        return status in _NOT_ITS_FAULT or status >= 500
    return bool(kinds & _CONNECTION_ERRORS) and "ReplyError" not in kinds
