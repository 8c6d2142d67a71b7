"""The `holdsup` command: its subcommands, and how errors reach the user."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Group, Parameter, UnusedCliTokensError

from holdsup import __version__
from holdsup.cli.commands import SECTIONS, SUBCOMMANDS
from holdsup.cli.parsing import parsed
from holdsup.cli.voice import ShellVoice
from holdsup.errors import InputError, listing
from holdsup.mentions import speaking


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
    for position, (title, commands) in enumerate(SECTIONS.items()):
        group = Group(title, sort_key=position)
        for order, each in enumerate(commands):
            if each.name in chosen:
                root.command(parsed(each.declared, each.run), name=each.name, help=each.help)
            elif not SUBCOMMANDS.keys() & chosen:
                root.command(
                    parsed({}, each.run), name=each.name, help=each.options.question, group=group, sort_key=order
                )
    return root


def run(words: Sequence[str]) -> int:
    """Run one command line and give its exit status."""
    chosen = [word for word in words if not word.startswith("-")][:1]
    try:
        with speaking(ShellVoice(*(each.declared for name, each in SUBCOMMANDS.items() if name in chosen))):
            build(chosen)(list(words), print_error=False, exit_on_error=False)
        sys.stdout.flush()
    except UnusedCliTokensError as error:
        advice = "Each option takes its value after it, and a value with spaces needs quotes."
        print(f"holdsup: {listing(error.unused_tokens or ())} belongs to no option. {advice}", file=sys.stderr)
        return 2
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
