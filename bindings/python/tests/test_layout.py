import ast
import graphlib
from collections.abc import Iterator
from pathlib import Path

from cases import traced_only

import unigrad as ug

pytestmark = traced_only
MODULES = {path.stem: ast.parse(path.read_text()) for path in Path(ug.__file__).parent.glob("*.py")}


def imported(module: ast.Module) -> Iterator[str]:
    """The modules of the package that it imports, in a function or for type checking too."""
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            start = getattr(node, "module", None) or ""
            start = f"unigrad.{start}" if getattr(node, "level", 0) else start
            for alias in node.names:
                package, *inside = filter(None, f"{start}.{alias.name}".split("."))
                if package == "unigrad":
                    yield inside[0] if inside and inside[0] in MODULES else "__init__"


def test_modules_import_one_another_in_one_direction() -> None:
    graphlib.TopologicalSorter({name: imported(tree) for name, tree in MODULES.items()}).prepare()


def test_a_tensor_has_each_method_that_type_checkers_are_told_of() -> None:
    (declared,) = (
        node
        for node in ast.walk(MODULES["_tensor"])
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    )
    names = {node.name for node in declared.body if isinstance(node, ast.FunctionDef)}
    names |= {name.id for node in declared.body for name in getattr(node, "targets", [])}
    assert len(names) > 60 and names <= vars(ug.Tensor).keys()
