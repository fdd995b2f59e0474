"""Writing a file so that a crash leaves the old contents or the new, never a part."""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from ftest.core.errors import InputError

PRIVATE = 0o600

_ABANDONED_AFTER = 3600  # seconds; no draft takes so long to write


def write_atomically(path: str | Path, data: str | bytes | Iterable[bytes]) -> None:
    """Replace the file's contents, or raise InputError. A symbolic link stays a link."""
    if isinstance(data, str):
        data = data.encode("utf-8", "backslashreplace")
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(_pieces(data))
        else:
            replace_file(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def replace_file(target: Path, content: bytes | Iterable[bytes], *, synced: bool = True) -> None:
    """Write a draft and move it over the target, or raise OSError.

    A file that exists keeps its mode and owner. A new one is its owner's alone.
    """
    with _draft_folder(target) as folder:
        draft = Path(folder, "draft")
        with _created(draft) as out:
            out.writelines(_pieces(content))
            out.flush()
            if synced:
                os.fsync(out.fileno())
        if target.exists():
            old = target.stat()
            with suppress(OSError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        os.replace(draft, target)


def write_copy(path: str | Path, data: str | bytes) -> str:
    """Save work that cannot go to its own file, and return where it is.

    That is `NAME-copy.json` beside the file or, failing that, in a temporary folder.
    """
    original = Path(path)
    with suppress(OSError, InputError):
        return _copy_beside(original, data)
    try:
        copy = Path(tempfile.mkdtemp(prefix="ftest-"), original.name)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error
    write_atomically(copy, data)
    return str(copy)


def _copy_beside(original: Path, data: str | bytes) -> str:
    """The name is taken before it is written to, so that two processes never choose the same."""
    for number in count():
        copy = original.with_stem(f"{original.stem}-copy{number or ''}")
        with suppress(FileExistsError), _created(copy):
            break
    try:
        write_atomically(copy, data)
    except BaseException:
        copy.unlink()
        raise
    return str(copy)


def ensure_writable(path: str | Path) -> None:
    """Refuse now what `write_atomically` would refuse later, when there is work to lose.

    Drafts that a kill left in the same folder are cleared away.
    """
    target = Path(os.path.realpath(path))
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            target.stat()  # a name too long, say: since Python 3.14, `is_dir` and `exists` hide that
        if target.is_dir() or str(path).endswith(os.sep):
            raise _unwritable(path, "it is a folder")
        if _is_stream(path):
            return
        if not target.parent.is_dir():
            raise _unwritable(path, f"there is no folder {Path(path).parent}")
        if target.exists() and not os.access(target, os.W_OK):
            raise _unwritable(path, "it is read-only")
        with _draft_folder(target):
            _sweep(target.parent)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def _created(path: Path) -> BinaryIO:
    """Raises FileExistsError if the name is taken."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE))


def _draft_folder(target: Path) -> "tempfile.TemporaryDirectory[str]":
    """A folder takes its draft away with it, whatever goes wrong."""
    return tempfile.TemporaryDirectory(prefix=".ftest-", suffix=".tmp", dir=target.parent)


def _sweep(folder: Path) -> None:
    for draft_folder in folder.glob(".ftest-????????.tmp"):
        with suppress(OSError):
            if time.time() - draft_folder.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(draft_folder)


def _pieces(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def _is_stream(path: str | Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _unwritable(path: str | Path, cause: str | None) -> InputError:
    return InputError(f"{path}: cannot be written: {cause}")
