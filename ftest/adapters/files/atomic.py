"""Writing a file so that a crash leaves the old contents or the new, never a part."""

import os
import secrets
import stat
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from ftest.core.errors import InputError

PRIVATE = 0o600

_OPEN_FILES = "/proc/self/fd"
_ABANDONED_AFTER = 60  # seconds; a draft is written in a moment


def write_atomically(path: str | Path, data: str | bytes | Iterable[bytes], *, new_mode: int = 0o666) -> None:
    """Replace the file's contents. A symbolic link stays a link, and the file keeps its mode."""
    content = data.encode("utf-8", "backslashreplace") if isinstance(data, str) else data
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(_pieces(content))
        else:
            replace_file(Path(os.path.realpath(path)), content, new_mode=new_mode)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def write_copy(path: str | Path, data: str | bytes) -> str:
    """Where work that cannot go to its own file was put: beside it, or else among the temporary files."""
    names = (Path(path).with_stem(f"{Path(path).stem}-copy{number or ''}") for number in count())
    copy = next(name for name in names if not os.path.lexists(name))
    try:
        write_atomically(copy, data, new_mode=PRIVATE)
    except InputError:
        try:
            copy = Path(tempfile.mkdtemp(prefix="ftest-"), Path(path).name)
        except OSError as error:
            raise _unwritable(path, error.strerror) from error
        write_atomically(copy, data, new_mode=PRIVATE)
    return str(copy)


@contextmanager
def locked(path: str | Path) -> Iterator[None]:
    """Other ftest processes wait while this one reads, changes and replaces the file.

    The lock is on its folder, since the file itself is swapped for another.
    """
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Windows and some network disks have no such lock
            import fcntl

            folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield


def ensure_writable(path: str | Path) -> None:
    """Refuse now what `write_atomically` would refuse later, when there is work to lose."""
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
        draft = _draft_beside(target)
        draft.touch(exist_ok=False)
        draft.unlink()
        _sweep(target.parent)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def replace_file(
    target: Path, content: bytes | Iterable[bytes], *, new_mode: int = 0o666, synced: bool = True
) -> None:
    old = target.stat() if target.exists() else None
    draft = _draft_beside(target)
    try:
        # A private file's new contents must not be readable even while they are being written.
        with _drafted(draft, PRIVATE if old else new_mode) as out:
            out.writelines(_pieces(content))
            out.flush()
            if synced:
                os.fsync(out.fileno())
        if old:
            with suppress(OSError, AttributeError):
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(stat.S_IMODE(old.st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _drafted(draft: Path, mode: int) -> Iterator[BinaryIO]:
    """On Linux the draft has no name until it is whole, so that a kill leaves no conversation behind."""
    try:
        unnamed = (
            os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode) if os.path.isdir(_OPEN_FILES) else None
        )
    except OSError:
        unnamed = None
    with open(unnamed or draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as out:
        yield out
        if unnamed:
            # Only with a descriptor does Python call linkat, which follows the link.
            os.link(f"{_OPEN_FILES}/{unnamed}", draft, src_dir_fd=unnamed)


def _sweep(folder: Path) -> None:
    """Drafts that a kill left behind."""
    for draft in folder.glob(".ftest-????????????.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()


def _pieces(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".ftest-{secrets.token_hex(6)}.tmp")


def _is_stream(path: str | Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _unwritable(path: str | Path, cause: str | None) -> InputError:
    return InputError(f"{path}: cannot be written: {cause}")
