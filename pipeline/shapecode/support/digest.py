"""Digests of code and settings, which decide what is rerun."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

SOURCE_ROOT = Path(__file__).parents[2]
# These cannot change a result, so editing them must not retrain anything.
INERT = {
    f"shapecode.support.{name}"
    for name in ("command", "digest", "errors", "memory", "progress", "usage")
}


def value_digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def code_digest(*modules: str) -> str:
    """Digest the modules and all they import from the package, but not comments or docstrings."""
    outlines: dict[str, Any] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in outlines and module not in INERT:
            outlines[module], imports = _read(module)
            pending.extend(imports)
    return value_digest(outlines)


def _source(module: str) -> Path:
    path = SOURCE_ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _read(module: str) -> tuple[str, list[str]]:
    tree = ast.parse(_source(module).read_bytes())
    imports = [name for name in _imported(tree) if name.split(".")[0] == "shapecode"]
    return value_digest(_outline(tree)), [name for name in imports if _source(name).exists()]


def _imported(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                # Listing the folder keeps `Mesh` from matching mesh.py on macOS.
                siblings = {path.stem for path in _source(node.module).parent.glob("*")}
                found = alias.name in siblings and _source(submodule).exists()
                yield submodule if found else node.module


def _outline(node: Any) -> Any:
    """Unlike ast.dump, this omits the empty fields that each Python version adds."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.AST):
        fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {k: v for k, v in fields.items() if v not in (None, [])}]
    if isinstance(node, list):
        return [_outline(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
