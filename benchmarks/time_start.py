"""How long one waits before anything is computed."""

from harness import command, process, record


def run():
    for case, interface, (seconds, megabytes) in (
        ("import holdsup", "Python", process("-c", "import holdsup", repeats=7)),
        ("holdsup --help", "command", command("--help", repeats=7)),
        ("holdsup plan --help", "command", command("plan", "--help", repeats=7)),
    ):
        record(case, interface, seconds, megabytes=megabytes, target="0.3 s")
