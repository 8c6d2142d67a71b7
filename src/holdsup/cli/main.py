"""The `holdsup` command: its subcommands, and how errors reach the user."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, Parameter

from holdsup import __version__
from holdsup.cli.voice import ShellVoice
from holdsup.errors import InputError
from holdsup.mentions import speaking

_SECTIONS = {
    "Plan and analyse an experiment": {
        "plan": "How wrong will my best effect be?",
        "search": "What is the fewest animals that will do?",
        "compare": "Which groups differ?",
        "confirm": "What is the effect after both stages?",
    },
    "Judge a replication or translation": {
        "assess": "Did it replicate?",
        "size": "How large must the replication be?",
        "pool": "What do these studies say together?",
        "translate": "Did the animal result carry over to humans?",
        "simulate": "How do the rules behave in my field?",
    },
    "Explain shrinkage and heterogeneity": {
        "explain": "What drives shrinkage and heterogeneity?",
        "select": "Which covariates matter?",
    },
    "More": {
        "app": "All of this in the browser, without code.",
        "example": "List the example files, or copy one here.",
        "reproduce": "Do I get the paper's results?",
    },
}
COMMANDS = [name for section in _SECTIONS.values() for name in section]


def build(chosen: Sequence[str] = ()) -> App:
    """The `chosen` commands describe themselves in full; the others by their question alone."""
    root = App(
        name="holdsup",
        help="Will the finding hold up? Try: holdsup plan --groups 24 --n 9",
        version=__version__,
        help_format="plaintext",
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for position, (title, commands) in enumerate(_SECTIONS.items()):
        group = Group(title, sort_key=position)
        for order, (name, question) in enumerate(commands.items()):
            # Given by name, so that only the command that runs is imported.
            brief = None if name in chosen else question
            root.command(f"holdsup.cli.{name}:{name}", name=name, help=brief, group=group, sort_key=order)
    return root


def run(words: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    try:
        with speaking(ShellVoice()):
            build(words[:1])(list(words), print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        print(f"holdsup: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("holdsup: stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def main() -> None:
    # Our matrices are small and our own threads fill the cores, so BLAS threads only cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Collecting the objects that imports make, on the way and again at exit, took a third of a quick command.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
