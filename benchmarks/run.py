"""Run every benchmark, or those named, and print Markdown tables: `python benchmarks/run.py [plan pool ...]`."""

import sys
from importlib import import_module

from harness import HERE

if __name__ == "__main__":
    for name in sys.argv[1:] or sorted(path.stem.removeprefix("time_") for path in HERE.glob("time_*.py")):
        print(f"\n### {name}\n\n| Case | Interface | Time | Peak memory | Peers | Target |\n|---|---|---|---|---|---|")
        import_module(f"time_{name}").run()
