"""A digest of just the code that a job can reach, which decides whether it is rerun.

It follows names from definition to definition, across the package and plug-ins. Where a definition
lies does not count, nor do comments, docstrings, annotations and the wording of messages.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from shapecode.support.digest import value_digest
from shapecode.support.errors import ShapecodeError
from shapecode.support.plugins import allowed, source_of

# Modules and definitions that change how a job runs, but not what it makes.
INERT = {
    f"shapecode.{name}"
    for name in (
        *(f"support.{name}" for name in ("code_digest", "command", "errors", "hardware")),
        *(f"support.{name}" for name in ("memory", "plugins", "progress", "usage")),
        *("storage.atomic", "storage.cache", "training.curves", "training.devices"),
        *("training.loop:SECONDS_BETWEEN_SAVES", "training.shapes:GPU_SHARE"),
    )
}
EVERYTHING, ON_IMPORT = "*", ""  # in place of a definition's name
Place = tuple[str, str]  # a module, and a name in it


class Definition(NamedTuple):
    digest: str
    uses: set[str]
    parameters: list[str]  # of a function


class Module(NamedTuple):
    definitions: dict[str, Definition]
    imports: dict[str, Place]


def code_digest(*targets: str) -> str:
    """Each target is a module, or `module:name` for one of its definitions."""
    split = (target.partition(":") for target in targets)
    pending = [
        place for module, _, name in split for place in _resolved(module, name or EVERYTHING)
    ]
    reached: dict[Place, str] = {}
    while pending:
        if (place := pending.pop()) not in reached:
            reached[place], further = _meaning(*place)
            pending += further
    return value_digest(sorted(reached.values()))


def parameters_of(target: str) -> list[str]:
    """The names of those of the function `module:name`, found without importing it."""
    for home, name in _resolved(*target.split(":")):
        return _read(home).definitions[name].parameters
    raise ShapecodeError(f"there is no function {target}")


@cache
def _meaning(module: str, name: str) -> tuple[str, list[Place]]:
    """A digest of a definition and of what its names stand for, and where those are defined."""
    definitions, imports = _read(module)
    meanings, further = {}, list(_resolved(module, ON_IMPORT))
    for used in sorted(definitions[name].uses & {*definitions, *imports}):
        further += (places := list(_resolved(module, used)))
        meanings[used] = [_read(home).definitions[key].digest for home, key in places]
        if used in imports and not _source(imports[used][0]):
            meanings[used] = list(imports[used])
    return value_digest([definitions[name].digest, meanings]), further


def _resolved(module: str, name: str) -> Iterator[Place]:
    """The definitions that a name stands for in a module."""
    if not _source(module) or {module, f"{module}:{name}"} & INERT:
        return
    definitions, imports = _read(module)
    if name == EVERYTHING:
        yield from ((module, key) for key in sorted(definitions))
    elif name in definitions:
        yield module, name
    elif name in imports:
        yield from _resolved(*imports[name])


def _source(module: str) -> Path | None:
    """Only the package and users' plug-ins are followed, not libraries."""
    followed = {path.split(".")[0] for path in ("shapecode", *allowed())}
    return source_of(module) if module.split(".")[0] in followed else None


@cache
def _read(module: str) -> Module:
    source = _source(module)
    tree, statements = ast.parse(source.read_bytes() if source else ""), defaultdict(list)
    for statement in _Essence().visit(tree).body:
        for name in _bound(statement):
            statements[name].append(statement)
    definitions = {
        name: Definition(
            value_digest(_outline(nodes)),
            {one.id for node in nodes for one in ast.walk(node) if isinstance(one, ast.Name)},
            [
                one.arg
                for node in nodes
                if isinstance(node, ast.FunctionDef)
                for one in node.args.args
            ],
        )
        for name, nodes in statements.items()
    }
    package = module if source and source.stem == "__init__" else module.rpartition(".")[0]
    return Module(definitions, dict(_imports(tree, package)))


def _bound(statement: ast.stmt) -> list[str]:
    """The names that a top-level statement defines. Any other effect is felt on import."""
    match statement:
        case ast.Import() | ast.ImportFrom():
            return []
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return []
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            return [name]
        case ast.Assign(targets=[ast.Tuple(elts=targets)]):
            return [one.id if isinstance(one, ast.Name) else ON_IMPORT for one in targets]
    nodes = ast.walk(statement)
    return [
        ON_IMPORT,
        *{n.id for n in nodes if isinstance(n, ast.Name) and type(n.ctx) is ast.Store},
    ]


def _imports(tree: ast.AST, package: str) -> Iterator[tuple[str, Place]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.split(".")[0], (alias.name, EVERYTHING)
        elif isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                whole = f"{home}.{alias.name}"
                place = (whole, EVERYTHING) if _source(whole) else (home, alias.name)
                yield alias.asname or alias.name, place


class _Essence(ast.NodeTransformer):
    """Drops what cannot change a result."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Constant():
                return None
            case ast.Call(func=ast.Name(id="print"), keywords=options) as call if any(
                ast.unparse(option) == "file=sys.stderr" for option in options
            ):
                return list(map(ast.Expr, _effects(call)))
        return self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> Any:
        if not isinstance(node.exc, ast.Call):
            return node
        return [*map(ast.Expr, _effects(node.exc)), ast.Raise(node.exc.func)]

    def generic_visit(self, node: ast.AST) -> ast.AST:
        for field in {"annotation", "returns"} & set(node._fields):
            setattr(node, field, None)
        return super().generic_visit(node)


def _effects(message: ast.AST) -> Iterator[ast.expr]:
    """The calls and assignments within a message, which may do more than word it."""
    for node in ast.iter_child_nodes(message):
        if isinstance(node, ast.Call | ast.NamedExpr):
            yield node
        else:
            yield from _effects(node)


def _outline(node: Any) -> Any:
    """Unlike ast.dump, this omits the empty fields that each Python version adds."""
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.ImportFrom):  # what it brings counts where that is used
        return None
    if isinstance(node, ast.AST):
        fields = {name: _outline(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {k: v for k, v in fields.items() if v not in (None, [])}]
    return list(map(_outline, node)) if isinstance(node, list) else node
