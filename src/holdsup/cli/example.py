from pathlib import Path

from holdsup import examples
from holdsup.files import write_new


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
    write_new(copy, original.read_bytes())
    print(f"Wrote {copy}. {examples.catalogue()[original.name]}")
