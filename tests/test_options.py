"""One declaration gives an option to Python, the command line, the app and the manual."""

import ast
import csv
import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, command

import holdsup
from holdsup.app.fields import fields_of
from holdsup.app.tools import TOOLS
from holdsup.app.voice import PageVoice
from holdsup.cli.commands import SUBCOMMANDS
from holdsup.cli.subcommand import Subcommand
from holdsup.cli.voice import ShellVoice
from holdsup.experiments import options as experiments
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.outcomes import DISTRIBUTIONS
from holdsup.experiments.plan.options import PlanOptions
from holdsup.files import Upload
from holdsup.mentions import Command, Option, Voice, speaking
from holdsup.meta import options as meta
from holdsup.meta.data.measures import MEASURES
from holdsup.meta.pool.options import PoolOptions
from holdsup.options import Takes, option
from holdsup.options import command as declared_command
from holdsup.stats.experiments import adjustments

ANIMALS = holdsup.example("made_up_animals")


def test_one_new_field_reaches_every_interface(capsys, monkeypatch):
    class Trimmed(PoolOptions):
        trim_share: float = option("Trimmed share", "Of the most extreme studies.", default=0.25)

    seen = []

    @declared_command(Trimmed)
    def pool(options) -> object:
        """Pools."""
        seen.append(options.trim_share)
        return holdsup.pool(options.data)

    assert inspect.signature(pool).parameters["trim_share"].default == 0.25
    assert "trim_share\n    Trimmed share: of the most extreme studies. Default: 0.25." in pool.__doc__
    subcommand = Subcommand("pool", Trimmed, call=pool)
    monkeypatch.setattr("holdsup.cli.main.SECTIONS", {"All": [subcommand]})
    assert "--trim-share NUMBER" in command(capsys, "pool", "--help")[1]
    assert [command(capsys, "pool", ANIMALS, *words)[0] for words in ([], ["--trim-share", "0.1"])] == [0, 0]
    assert seen == [0.25, 0.1]
    field = next(each for each in fields_of(Trimmed) if each.key == "trim_share")
    assert (field.label, field.hint, field.kind.read("0.1")) == ("Trimmed share", "0.25", 0.1)


def test_the_manuals_tables_are_up_to_date():
    with_tables = runpy.run_path(ROOT / "docs" / "hooks.py")["with_tables"]
    pages = {page.name: page.read_text("utf-8") for page in ROOT.glob("docs/**/*.md")}
    assert [name for name, text in pages.items() if with_tables(text) != text] == [], "run: python docs/hooks.py"
    names = [name for name, each in SUBCOMMANDS.items() if each.has_result]
    assert [name for name in names if f"<!-- options of {name} -->" not in pages[f"{name}.md"]] == []


def test_the_choices_on_offer_are_those_that_the_library_knows():
    assert set(meta.MEASURE.words) == {*MEASURES, "difference", "ratio"}
    assert set(experiments.ADJUSTMENTS) == set(adjustments.NAMES)
    assert set(experiments.DESIGNS) == set(DESIGNS)
    assert set(PlanOptions.declared["distribution"].words) == set(DISTRIBUTIONS)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_a_visitor_cannot_choose_the_servers_paths_or_threads(tool):
    declared = tool.options.declared
    offered = {each.key for each in tool.fields} & declared.keys()
    assert not offered & {"workers", "scheduler", "checkpoint"}
    assert not {declared[key].takes for key in offered} & {Takes.FOLDER, Takes.NEW_FILE, Takes.SETTINGS}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("plan --groups 3 --n 4 --titel x", "Unknown option: --titel. Did you mean --title?"),
        ("assess --levle 0.1", "Unknown option: --levle. Did you mean --level?"),
        ("pool a.csv --clustr=a", "Did you mean --cluster?"),
        ("pool a.csv b.csv", "'b.csv' belongs to no option"),
        ("pool a.csv --where sex", "--where takes COLUMN=VALUE, but got 'sex'"),
        ("pool a.csv --column se=a --column se=b", "--column gives 'se' twice"),
        ("size --original 1 0.3 --design-prior predictiv", "--design-prior cannot be 'predictiv'"),
        ("pool a.csv --format cvs", "Did you mean 'csv'?"),
    ],
)
def test_a_mistyped_line_is_explained(line, words, capsys):
    status, printed, complaint = command(capsys, *line.split())
    assert (status, printed) == (2, "")
    assert words in complaint


@pytest.mark.parametrize("error", [holdsup.InputError, TypeError])
def test_an_unknown_keyword_is_named_with_the_nearest_one(error):
    with pytest.raises(error, match=r"Unknown option 'clustr'\. Did you mean 'cluster'\?"):
        holdsup.pool(ANIMALS, clustr="study")


@pytest.mark.parametrize(
    ("arguments", "keywords", "words"),
    [
        ((ANIMALS,), {}, "missing .* 'benefit'"),
        ((ANIMALS, "lower"), {}, "too many positional"),
        ((ANIMALS,), {"data": ANIMALS, "benefit": "lower"}, "multiple values"),
    ],
)
def test_a_call_that_does_not_fit_the_signature_fails_as_in_python(arguments, keywords, words):
    with pytest.raises(TypeError, match=words):
        holdsup.translate(*arguments, **keywords)


def test_a_keyword_overrides_the_files_key_under_either_name():
    file = Upload("mine.toml", b"format = 1\ngroups = 2\nn = 4\nreps = 100\nscale = 2\nweight = 0.3")
    kept, changed = (
        holdsup.plan(file, **given).evaluation.experiment.design for given in ({}, {"sd": 3, "omega": 0.6})
    )
    assert (kept.sd, kept.weight, changed.sd, changed.weight) == (2, 0.3, 3, 0.6)


def test_the_reports_keys_reach_the_command(capsys, tmp_path):
    texts = ["--title", "Pilot 7", "--species", "Wistar rats", "--effect-source", "an earlier screen"]
    assert (
        command(capsys, "plan", "--groups", 2, "--n", 4, "--effect", 1, *texts, "--output", tmp_path / "a.html")[0] == 0
    )
    assert all(text in (tmp_path / "a.html").read_text("utf-8") for text in texts[1::2])


def test_the_reading_options_reach_the_library_as_typed(capsys, monkeypatch):
    seen = {}
    result = holdsup.pool(ANIMALS)
    monkeypatch.setattr(holdsup, "pool", lambda **keywords: seen.update(keywords) or result)
    line = "pool - --header-row 3..4 --rows 2..9,12 --ignore a,b --ignore 3 --column stage= --column se=#3"
    assert command(capsys, *line.split(), "--where", "dose=1,5", "--where", "dose=x=y")[0] == 0
    assert seen == {
        "data": "-",
        "header_row": "3..4",
        "rows": "2..9,12",
        "ignore": ["a,b", "3"],
        "columns": {"stage": "", "se": "#3"},
        "where": {"dose": ["1,5", "x=y"]},
    }


@pytest.mark.parametrize(
    ("voice", "words"),
    [
        (Voice(), "`human_sd`; benefit='lower'; columns={'se': 'my se'}; holdsup.pool()"),
        (ShellVoice(), "--human-sd; --benefit lower; --column 'se=my se'; `holdsup pool`"),
        (
            PageVoice(TOOLS["translate"].fields),
            "“SD between humans”; “Benefit means: Lower values”; the menu above each column (“my se” as se); "
            "Translation › Pool studies",
        ),
    ],
)
def test_each_interface_words_a_mention_its_own_way(voice, words):
    mentions = Option("human_sd"), Option("benefit", "lower"), Option("columns", {"se": "my se"}), Command("pool")
    with speaking(voice):
        assert "; ".join(map(str, mentions)) == words


def texts_of(path):
    """The strings of a module, apart from docstrings and a command's example."""
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    examples = [node for node in nodes if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "example"]
    apart = [node.value for node in (*examples, *(node for node in nodes if isinstance(node, ast.Expr)))]
    return [node.value for node in nodes if isinstance(node, ast.Constant) and node not in apart]


def test_only_the_command_line_spells_out_a_flag():
    source = ROOT / "src" / "holdsup"
    texts = {path: texts_of(path) for path in source.rglob("*.py")}
    flag = re.compile(r"(?<![\w-])--(?!no-$)[a-z]")
    spelling = {path.parent.name for path, found in texts.items() if any(flag.search(str(text)) for text in found)}
    assert spelling == {"cli"}


def test_every_mention_is_of_an_option_or_a_command_that_exists():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "src").rglob("*.py"))
    options = {name for each in SUBCOMMANDS.values() for name in (*each.declared, *each.options.declared)}
    assert {"sheet"} <= set(re.findall(r"\bOption\(['\"]([\w.]+)", source)) <= options
    assert {"search"} <= set(re.findall(r"\bCommand\(['\"](\w+)", source)) <= SUBCOMMANDS.keys()


@pytest.mark.parametrize(
    ("name", "example", "words"),
    [
        ("compare", "plantgrowth", ""),
        ("confirm", "two_stages", "--control vehicle"),
        ("simulate", "made_up_review", "--benefit lower --reps 100"),
        ("assess", "made_up_pairs", ""),
        ("pool", "made_up_animals", ""),
        ("translate", "made_up_review", "--benefit lower"),
        ("explain", "made_up_project", ""),
        ("select", "made_up_project", "--candidates blinded"),
    ],
)
def test_each_command_that_reads_a_table_narrows_it_and_lists_what_it_left_out(name, example, words, capsys, tmp_path):
    lines = holdsup.example(example).read_text("utf-8").splitlines()
    path = tmp_path / "table.csv"
    path.write_text(
        "\n".join([f"{lines[0]},use", f"{lines[1]},never", *(f"{line},yes" for line in lines[2:])]), "utf-8"
    )
    options = ["--where", "use=yes", "--table", "left-out", "--format", "csv"]
    status, printed, complaint = command(capsys, name, path, *words.split(), *options)
    assert status == 0, complaint
    assert [row["row"] for row in csv.DictReader(printed.splitlines()) if row["row"]] == ["2"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A copy of an example as ~/in.csv, in the working folder. It must be unchanged at the end."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    path, content = Path("in.csv"), holdsup.example("made_up_project").read_bytes()
    path.write_bytes(content)
    Path("soft.csv").symlink_to(path)
    Path("hard.csv").hardlink_to(path)
    yield path
    assert path.read_bytes() == content


@pytest.mark.parametrize(
    "line",
    [
        "assess in.csv --output=~/in.csv",
        "assess ~/in.csv --output in.csv",
        "assess in.csv --output soft.csv",
        "assess soft.csv --output in.csv",
        "assess in.csv --output hard.csv",
        "confirm other.csv in.csv --output in.csv",
        "explain other.csv --predict ~/in.csv --output in.csv",
        "simulate --review in.csv --benefit lower --save-scenario ~/in.csv",
        "search in.csv --save-design ~/in.csv",
    ],
)
def test_an_input_is_never_overwritten(line, table, capsys):
    status, _, complaint = command(capsys, *line.split())
    assert status == 2
    assert "is the input" in complaint


def test_standard_input_is_never_overwritten(table):
    with table.open("rb") as stream:
        line = [sys.executable, "-m", "holdsup", "assess", "-", "--output", "in.csv"]
        done = subprocess.run(line, stdin=stream, capture_output=True, check=False)
    assert (done.returncode, b"is the input" in done.stderr) == (2, True)


def test_reproduce_writes_nothing_if_one_of_its_files_is_the_input(table, capsys, monkeypatch):
    result = holdsup.assess(table)
    monkeypatch.setattr("holdsup.papers.heyard2025.reproduce", lambda data: result)
    Path("out").mkdir()
    Path("out/rates.csv").hardlink_to(table)
    status, _, complaint = command(capsys, "reproduce", "heyard2025", "--data", "out/rates.csv", "--output", "out")
    assert (status, "is the input" in complaint) == (2, True)
    assert [path.name for path in Path("out").iterdir()] == ["rates.csv"]


@pytest.mark.parametrize("protected", ["out", "out/kept.csv"])
def test_a_read_only_destination_is_refused_before_the_input_is_read(protected, table, capsys):
    Path("out").mkdir()
    Path("out/kept.csv").write_text("kept")
    Path(protected).chmod(0o555)
    status, _, complaint = command(capsys, "assess", "missing.csv", "--output", "out/kept.csv")
    Path(protected).chmod(0o755)
    assert (status, "read-only" in complaint, Path("out/kept.csv").read_text()) == (2, True, "kept")
