"""What import-linter's layers leave open: cycles within a layer."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_even_for_their_types():
    graph = grimp.build_graph("holdsup", cache_dir=None)
    # The top level only names the commands, and loads none of them until it is asked to.
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"holdsup"}}
    assert "holdsup.meta.pool.report" in imports["holdsup.meta.pool.result"]
    TopologicalSorter(imports).prepare()  # raises CycleError, which lists the cycle
