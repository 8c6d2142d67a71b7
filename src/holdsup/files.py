"""Reading users' files within a size limit, and writing ours without ever leaving half of one."""

import math
import os
import shutil
import sys
import uuid
from dataclasses import dataclass
from pathlib import Path

from holdsup.errors import InputError


@dataclass(frozen=True)
class Upload:
    """A file in memory, such as an upload or pasted cells. Its name's suffix gives the format.

    `origin` is the path that it was read from, if any.
    """

    name: str
    content: bytes
    origin: str | None = None


FileSource = str | os.PathLike[str] | Upload


def load(source: FileSource, limit: int) -> Upload:
    """The name and bytes of a path, an upload or, for "-", standard input."""
    if isinstance(source, Upload):
        file = source
    elif os.fspath(source) == "-":
        file = Upload("standard input", sys.stdin.buffer.read(limit + 1), "-")
    else:
        path = Path(source).expanduser()
        try:
            with path.open("rb") as stream:
                file = Upload(path.name, stream.read(limit + 1), str(path.absolute()))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and the folder.") from None
    if len(file.content) > limit:
        raise InputError(f"{file.name} is larger than the limit of {limit / 1e6:g} MB. Keep only what is needed.")
    return file


def decode(file: Upload) -> str:
    """The text of a file saved as UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes

    # Labels such as Il10-/- look like noise to the library, so no text is too noisy.
    matches = from_bytes(file.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    # Bytes are hardly ever valid UTF-8 by chance, yet the library's ranking can read a lone − as Windows-1252.
    best = next((match for match in matches if match.encoding == "utf_8" and "\0" not in str(match)), matches.best())
    if best is None or "\0" in str(best):
        raise InputError(f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return str(best).removeprefix("\ufeff")


def write_new(path: str | os.PathLike[str], content: bytes) -> Path:
    """For files that users go on to edit: one that is there with other content is never replaced."""
    target = Path(path).expanduser()
    if target.is_file() and target.read_bytes() != content:
        raise InputError(f"{path} is already here, with other content. Rename or remove it first.")
    return write_atomically(path, content)


def write_atomically(path: str | os.PathLike[str], content: bytes) -> Path:
    """Replace the file in one step, so that a failed write leaves what was there."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder and its free space.") from None
    finally:
        if draft.exists():
            draft.unlink()
    return target
