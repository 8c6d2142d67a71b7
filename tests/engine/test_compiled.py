import os
import subprocess
import sys

import pytest

CALLER = """
from callee import rule
from holdsup.compiled import kernel

@kernel
def apply(x):
    return rule(x)

print(apply(2.0))
"""
CALLEE = "from holdsup.compiled import jitable\n\n@jitable\ndef rule(x):\n    return x * {factor}\n"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)

    def run(factor, **environment):
        (tmp_path / "callee.py").write_text(CALLEE.format(factor=factor))
        inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        line = [sys.executable, "-B", "caller.py"]
        return float(subprocess.check_output(line, cwd=tmp_path, env=inherited | environment))

    return run


def test_a_changed_callee_in_another_file_is_compiled_again(run, tmp_path):
    assert (run(3), run(4), run(3)) == (6, 8, 6)
    assert len(list(tmp_path.glob("__pycache__/*.nbi"))) == 2


def test_kernels_run_where_no_cache_can_be_written(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.write_text("a file, so that no folder can be made here")
    assert run(3, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == 6
    assert not list(tmp_path.rglob("*.nbi"))


def test_importing_and_help_load_nothing_heavy():
    script = (
        "import sys; from holdsup.cli.main import SUBCOMMANDS, run\n"
        "for name in SUBCOMMANDS: run([name, '--help'])\n"
        "assert not {'numpy', 'pydantic', 'numba', 'starlette'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_first_run_says_that_it_is_compiling_and_a_second_does_not(tmp_path):
    line = [sys.executable, "-m", "holdsup", "plan", "--groups", "3", "--n", "2", "--reps", "100"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.run(line, env=environment, capture_output=True, check=True) for _ in range(2))
    assert (first.stderr.count(b"Compiling"), second.stderr) == (1, b"")
    assert first.stdout == second.stdout
