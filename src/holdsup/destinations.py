"""Whether a file may be written. It is asked before the work is done, not after."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from holdsup.errors import InputError

_WRITE_BITS = 0o222


def check_destination(path: str | os.PathLike[str], inputs: Iterable[object]) -> None:
    """Refuse a file that cannot be written, or that is one of the `inputs` under any name."""
    target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's own raises for unknown users)
    found = _status(target)
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if found and any(read and os.path.samestat(found, read) for read in map(_status, inputs)):
        raise InputError(f"{path} is the input, and would be overwritten. Choose another name.")
    if found and target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    # A file is replaced through its folder, so that its own protection would not stop us.
    if not _is_writable(target.parent) or (found and not _is_writable(target)):
        raise InputError(f"Cannot write {path}: it or its folder is read-only. Choose another place.")


def _is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & _WRITE_BITS)


def _status(source: object) -> os.stat_result | None:
    if not isinstance(source, str | os.PathLike):
        return None
    try:
        return os.fstat(sys.stdin.fileno()) if source == "-" else Path(source).expanduser().stat()
    except (OSError, ValueError):
        return None
