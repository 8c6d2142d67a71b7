"""Forms against the library and the command line, without a browser."""

import shlex
import tomllib
from pathlib import Path

import pytest
from support import command

import holdsup
from holdsup.app import Limits
from holdsup.app.call import Call
from holdsup.app.form import Form
from holdsup.app.preview import Preview, preview
from holdsup.app.settings_form import file_of, values_of
from holdsup.app.tools import PLAN, SIMULATE, TOOLS
from holdsup.files import Upload
from holdsup.options.shell import flag_of

STAGE = b"group,value\nsham,1\nsham,2\nsham,4\ndrug,5\ndrug,7\ndrug,%d\n"
RULES = {"level": "0.05", "bf_threshold": "0.1", "edgington_weight": "3", "require_same_sign": "no"}
MODEL = {"test": "wald", "alpha": "0.1", "heterogeneity": "multiplicative", "floor": "after"}
META = {"measure": "md", "method": "dl", "test": "wald", "shared_controls": "ignore", "decimal": "point"}
CHANGED = [
    ("search", {"groups": "3", "reps": "1000", "search-design": "bayes", "search-vary_weight": "yes",
                "search-max_animals": "500", "search-part": "1"}),
    ("compare", {"comparisons": "all", "adjust": "hommel", "test": "pooled", "alpha": "0.1", "layout": "long"}),
    ("compare", {"pair": "trt2 vs trt1\nctrl vs trt1"}),
    ("compare", {"contrast": "ctrl=-1, trt1=1/2, trt2=1/2"}),
    ("confirm", {"data": "upload", "second": "upload", "control": "sham", "weight": "0.3", "test": "pooled"}),
    ("assess", {"by": "field", "benefit": "higher", **RULES}),
    ("assess", {"data": "none", "original": "2", "original:se": "", "original:lower": "1.25", "original:upper": "3.2",
                "replication": "1.5", "measure": "ratio", "confidence": "0.9"}),
    ("size", {"original": "-6e-5", "original:se": "2e-5", "power": "0.9", "shrinkage": "0.2", "tau": "1e-6",
              "design_prior": "conditional", **RULES}),
    ("pool", {**META, "cluster": "", "by": "species", "alpha": "0.1", "prediction": "hts"}),
    ("translate", {**META, **RULES, "human_label": "human, rat", "shrinkage": "0.3", "power": "0.9",
                   "human_sd": "10", "human_tau": "1"}),
    ("translate", {"human_label": ",", "power": "0.9"}),
    ("simulate", {"reps": "3000", "seed": "5", "mcse": "0.1", "rules.level": "0.025, 0.05", "require_same_sign": "no"}),
    ("simulate", {"source": "review", "reps": "1000", "measure": "md", "human_label": "human"}),
    ("explain", {**MODEL, "method": "ml", "location": "log(citations) + se_o"}),
    ("explain", {"predict": "upload"}),
    ("select", {**MODEL, "criterion": "bic", "keep": "3", "scale_candidates": "same_strain", "method": "reml",
                "needs": "species = blinded"}),
]  # fmt: skip
UPLOADS = {
    "data": Upload("stage.csv", STAGE % 9),
    "second": Upload("stage.csv", STAGE % 6),
    "predict": Upload("new rows.csv", b"se_o,blinded,same_strain\n0.3,yes,no\n"),
}
DESIGNS = [
    'groups = ["a, b", "c"]\nn = 5',
    'groups = ["1", "2"]\nn = [5, 6]\nscale = 2',
    'groups = [2, 3]\nn = 5\nadjust = ["tukey", "holm"]\ndistribution = "Lognormal"',
    'groups = [{name = "a", n = 4, sd = 2}, {name = "b", n = 6, sd = 1.5}]',
    'sd = 3\ngroups = [{name = "a", n = 4, sd = 2}, {name = "b", n = 6}]',
    'groups = [{name = "a", sd = 2}, {name = "b", sd = 1}]\nsd = 3\nn = 4',
    'n = 4\ngroups = [{name = "a / x", location = 1}]\n[factors]\nf = ["a", "b"]\ng = ["x", "y"]',
    'n = 4\ncomparisons = ["control", {main = "f"}]\n[factors]\n"f: g" = ["a", "b"]',
    'groups = 3\nn = 4\ncomparisons = ["control", ["G2", "G3"], {weights = {G1 = 1, G2 = -0.5, G3 = -0.5}}]',
    'groups = 3\nn = 4\ncomparisons = [{weights = {G1 = 1, G2 = -1}, name = "mine"}]\nadjust = ["dunnett", "all"]',
    'groups = 3\nn = 4\ntitle = "two\\nlines"\ngoal = " padded "\nseed = 9007199254740993\neffect = 0.1234567890123',
]


def form_of(tool, values, uploads=None):
    return Form(tool, {**tool.start, **values}, uploads or {})


def call_of(form, limits=None):
    return Call.of(form, preview(form, form.tool.roles) if form.tool.roles else Preview(), limits or Limits())


@pytest.mark.parametrize(("name", "values"), CHANGED, ids=[name for name, _ in CHANGED])
def test_the_command_repeats_the_result(name, values, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = call_of(form_of(TOOLS[name], values, UPLOADS))
    for file in call.inputs:
        Path(file.name).write_bytes(file.content)
    status, printed, complaint = command(capsys, *shlex.split(call.command)[1:], "--format", "csv")
    assert (status, printed) == (0, call.run().render("csv").decode()), complaint
    assert call.command != call_of(form_of(TOOLS[name], {})).command


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_option_is_one_of_the_command_and_has_help(tool, capsys):
    options = {flag_of(each.key) for each in tool.fields if each.role == "option" and each.only in ("", tool.name)}
    assert options <= set(command(capsys, tool.name, "--help")[1].replace(",", " ").split())
    assert [each.key for each in tool.fields if not each.help and each.role != "switch"] == []
    assert len({each.name for each in tool.fields}) == len(tool.fields)


def loaded(tool, file):
    values = values_of(tool, tool.settings, file)
    return values, file_of(form_of(tool, values), tool.settings)


@pytest.mark.parametrize("text", DESIGNS)
def test_loading_a_design_loses_nothing(text):
    file = Upload("mine.toml", f"format = 1\n{text}".encode())
    assert tomllib.loads(loaded(PLAN, file)[1].content.decode()) == tomllib.loads(file.content.decode())


@pytest.mark.parametrize(("tool", "name"), [(t, name) for t in (PLAN, SIMULATE) for name in t.settings.examples])
def test_examples_load_into_the_fields(tool, name):
    file = Upload(name, holdsup.example(name).read_bytes())
    values, again = loaded(tool, file)
    assert tool.settings.check(again) == tool.settings.check(file)
    assert bool(values["further_keys"]) == (name == "application.toml")


def test_a_plan_has_the_command_lines_meaning(capsys):
    values = {"groups": "a, b, c", "n": "", "sizes": "6 8 10", "sd": "1, 2, 1.5", "reps": "500", "adjust": "hochberg"}
    values |= {"own_comparisons": "c vs b\na=1, b=-1/2, c=-1/2", "clusters.size": "2", "clusters.icc": "0.1"}
    line = "plan --groups a,b,c --sizes 6 8 10 --sd 1 2 1.5 --reps 500 --adjust hochberg --pair b c --effect 1.4"
    line += ' --contrast "a=1, b=-1/2, c=-1/2" --cluster-size 2 --icc 0.1 --format csv'
    assert call_of(form_of(PLAN, values)).run().render("csv").decode() == command(capsys, *shlex.split(line))[1]


@pytest.mark.parametrize(
    ("name", "values", "field", "words"),
    [
        ("plan", {"effect": "1,5"}, "effect", "decimal point"),
        ("plan", {"effect": "nan"}, "effect", "not a number"),
        ("plan", {"n": "1,000"}, "n", "whole number"),
        ("plan", {"n": "1"}, "n", "n cannot be 1"),
        ("plan", {"clusters.size": "2"}, "clusters.icc", "missing"),
        ("plan", {"sd": "1, 2"}, "sd", "one value for each group"),
        ("plan", {"own_comparisons": "G1 vs G99"}, "own_comparisons", "no group 'G99'"),
        ("plan", {"layout": "factors", "factors": "sex"}, "factors", "Give each factor once"),
        ("plan", {"reps": "20,000,000"}, "reps", "this server's limit"),
        ("plan", {"further_keys": "[[experiment]]\nreps = 20000000"}, "reps", "this server's limit"),
        ("plan", {"further_keys": "n = 5"}, "n", "both here and under"),
        ("plan", {"further_keys": "checkpoint = 'here'"}, "further_keys", "unknown key 'checkpoint'"),
        ("plan", {"further_keys": "workers = 1000"}, "further_keys", "unknown key 'workers'"),
        ("plan", {"further_keys": "n ="}, "further_keys", "not valid TOML"),
        ("compare", {"data:example": "../__init__.py"}, "data", "cannot be"),
        ("compare", {"column:group": "value", "column:value": "value"}, "data", "Choose one"),
        ("compare", {"pair": "trt1 vs nothing"}, "pair", "no group 'nothing'"),
        ("size", {"original:lower": "0.1"}, "original", "either its standard error"),
        ("size", {"power": "80"}, "power", "80"),
        ("translate", {"benefit": ""}, "benefit", "needed"),
        ("simulate", {"human.n": "1"}, "human.n", "cannot be 1"),
        ("simulate", {"rules.edgington_weight": "0"}, "rules.edgington_weight", "weight must be"),
        ("explain", {"scale": "strain"}, "scale", "no column 'strain'"),
    ],
)
def test_a_mistake_is_laid_beside_its_field(name, values, field, words):
    form = form_of(TOOLS[name], values)
    with pytest.raises(holdsup.InputError, match=words) as raised:
        call_of(form).run()
    assert form.culprit(raised.value).key == field


def test_a_wanted_monte_carlo_error_keeps_to_the_limit_on_repetitions():
    assert "--reps 200000" in call_of(form_of(SIMULATE, {"mcse": "0.0001"}), Limits(reps=200_000)).command


def test_groups_that_stand_in_rows_are_offered_as_the_control():
    tool, file = TOOLS["compare"], Upload("rows.csv", b",Mouse 1,Mouse 2\nWT,1.5,2.5\nKO,3.5,5.5")
    form = Form(tool, {**tool.start, "data": "upload"}, {"data": file})
    assert preview(form, tool.roles).offers()["groups"] == ["WT", "KO"]
