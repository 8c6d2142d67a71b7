"""What import-linter's layers leave open: cycles within a layer, and one name for two classes."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import grimp
from support import ROOT


def test_no_modules_import_each_other_even_for_their_types():
    graph = grimp.build_graph("holdsup", cache_dir=None)
    # The top level only names the commands, and loads none of them until it is asked to.
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"holdsup"}}
    assert "holdsup.meta.pool.report" in imports["holdsup.meta.pool.result"]
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the cycle


def test_no_class_name_means_two_things():
    homes = defaultdict(list)
    for path in (ROOT / "src" / "holdsup").rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(ROOT).as_posix())
    assert homes["InputError"] == ["src/holdsup/errors.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
