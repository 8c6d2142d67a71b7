"""The examples in the manual, the README and --help run as they are written."""

import re
import shlex

import pytest
from support import ROOT, command

from holdsup.cli.commands import SUBCOMMANDS

BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.S | re.M)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if BLOCK.search(page.read_text("utf-8"))
]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        for part in line.split(" && "):
            program, *words = shlex.split(part)
            status, out, error = command(capsys, *words)
            assert (program, status) == ("holdsup", 0), f"{line}\n{error}"
            assert out

    return run


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run(page, run):
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(code, names)
        else:
            for line in re.findall(r"^\$ (.*)", code.replace("\\\n", " "), re.M):
                run(line)


@pytest.mark.parametrize("name", [name for name in SUBCOMMANDS if name != "app"])
def test_the_example_in_help_runs_in_an_empty_folder(name, run):
    example = SUBCOMMANDS[name].options.example
    assert f"holdsup {name}" in example
    run(" ".join(example.split()))
