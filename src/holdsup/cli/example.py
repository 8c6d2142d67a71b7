from pathlib import Path

from holdsup import examples
from holdsup.errors import InputError
from holdsup.files import write_atomically


def example(name: str | None = None, /) -> None:
    """List the example files with their credits, or copy one into this folder.

    Example: holdsup example plantgrowth

    Parameters
    ----------
    name
        The example to copy.
    """
    if name is None:
        print("\n".join(f"{file}\n    {credit}" for file, credit in examples.catalogue().items()))
        return
    original = examples.example(name)
    copy = Path(original.name)
    if copy.exists() and copy.read_bytes() != original.read_bytes():
        raise InputError(f"{copy} is already here, with other content. Rename or remove it first.")
    write_atomically(copy, original.read_bytes())
    print(f"Wrote {copy}. {examples.catalogue()[original.name]}")
