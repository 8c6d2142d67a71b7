"""What tests of every part share."""

import csv
from pathlib import Path

import pytest

from holdsup.cli.main import run
from holdsup.files import Upload

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"


def reference_rows(name):
    with (REFERENCE / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def unshipped(name):
    """A file that may not be distributed with the project; the test is skipped where it is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{path.name} is not distributed with the project")
    return path


def command(capsys, *words):
    """Exit status, standard output and standard error of a command line, run in this process."""
    status = run([str(word) for word in words])
    return status, *capsys.readouterr()


def text_file(content, name="data.csv"):
    return Upload(name, content.encode())
