"""Writing a file so that a crash leaves the old contents or the new, never a part."""

import os
import secrets
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ftest.core.errors import InputError

PRIVATE = 0o600


def write_atomically(path: str | Path, data: str | bytes | Iterable[bytes]) -> None:
    """Replace the file's contents. A symbolic link stays a link, and the file keeps its mode."""
    content = data.encode("utf-8", "backslashreplace") if isinstance(data, str) else data
    try:
        if _is_stream(path):
            with open(path, "ab") as stream:
                stream.writelines(_pieces(content))
        else:
            replace_file(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def ensure_writable(path: str | Path) -> None:
    """Refuse now what `write_atomically` would refuse later, when there is work to lose."""
    target = Path(os.path.realpath(path))
    try:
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
    except OSError as error:
        raise _unwritable(path, error.strerror) from error


def replace_file(
    target: Path, content: bytes | Iterable[bytes], *, new_mode: int = 0o666, synced: bool = True
) -> None:
    old = target.stat() if target.exists() else None
    draft = _draft_beside(target)
    try:
        # A private file's new contents must not be readable even while they are being written.
        with open(
            draft, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE if old else new_mode)
        ) as out:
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


def _pieces(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".ftest-{secrets.token_hex(6)}.tmp")


def _is_stream(path: str | Path) -> bool:
    """A pipe or a device, such as /dev/stdout, is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _unwritable(path: str | Path, cause: str | None) -> InputError:
    return InputError(f"{path}: cannot be written: {cause}")
