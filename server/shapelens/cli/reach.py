"""Tells, from syntax alone, that no tensor can occur in a file. Any doubt counts as a tensor."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, product, starmap
from types import EllipsisType

from shape_engine.annotations import parameter_shapes
from shape_engine.rules import Registry
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.values.tensor import ARRAY, TENSOR

MAX_MODULES = 40
"""Past this many imported files, it is cheaper to analyse a file than to go on asking."""
_SPEAKS_OF_TENSORS = re.compile(r"[Tt]ensor|ndarray|NDArray|torch|numpy|jaxtyping|shape_extensions|shapelens")
_IMPORTS_BY_NAME = frozenset(("__import__", "import_module", "modules", "spec_from_file_location", "run_path"))
_GENERIC_TYPES = frozenset(
    (
        *("dict", "tuple", "Dict", "Tuple", "Union", "Callable", "Literal", "Mapping", "MutableMapping", "Generator"),
        *("Generic", "Protocol", "OrderedDict", "defaultdict", "DefaultDict", "Coroutine", "AsyncGenerator"),
    )
)
"""Several items in their brackets are no index."""


@dataclass(frozen=True, eq=False)
class Signs:
    """How code shows that it handles tensors, even if it imports nothing."""

    libraries: Collection[str]
    """The top-level packages that have rules."""
    attributes: Collection[str]
    """What only a tensor is taken to have."""
    functions: Collection[str]
    parameters: Collection[str]
    callees: Collection[re.Pattern[str]]


@cache
def signs_in(registry: Registry) -> Signs:
    names, usual = [*registry.rules, *registry.classes, *registry.stubs], registry.conventions
    members = {name.rpartition(".")[2] for name in names if name.rpartition(".")[0] in (TENSOR, ARRAY)}
    return Signs(
        libraries={name.partition(".")[0] for name in registry.libraries} | registry.packages,
        attributes={name for name in members - usual.shared_methods if not name.startswith("__")},
        functions=usual.entry_points,
        parameters=usual.inputs,
        callees=[pattern for pattern, _ in usual.calls],
    )


@dataclass(frozen=True)
class _Exits:
    """The ways from a module to others."""

    imports: list[tuple[int, str]]
    """Each with its level."""
    members: set[str]
    """The names that may stand for a module inside an imported package."""


def is_tensor_free(loader: Loader, signs: Signs) -> bool:
    """Whether neither the file, nor any file that its imports lead to, has a sign of a tensor."""
    modules: dict[Module, None] = {}
    members: set[str] = set()
    tried: set[tuple[Module, str]] = set()
    waiting: Iterator[Module | None] = iter([loader.main])
    while True:
        news: list[tuple[Module, _Exits]] = []
        for module in waiting:
            if module is not None and module not in modules:
                if len(modules) == MAX_MODULES or (exits := _exits(module, signs)) is None:
                    return False
                modules[module] = None
                members |= exits.members
                news.append((module, exits))
        if not news:
            return True
        # `import a` gives `a.b` too, and any file may hand `a` on to any other.
        packages = [module for module in modules if os.path.basename(module.path).startswith("__init__.")]
        pairs = [pair for pair in product(packages, sorted(members)) if pair not in tried]
        tried.update(pairs)
        imported = [_imported(module, exits, loader) for module, exits in news]
        waiting = chain(*imported, starmap(loader.submodule, pairs))


def _imported(module: Module, exits: _Exits, loader: Loader) -> Iterator[Module | None]:
    """With each package on the way, whose `__init__.py` runs too."""
    for level, name in exits.imports:
        parts = name.split(".") if name else []
        for count in range(0 if level else 1, len(parts) + 1):
            dotted = ".".join(parts[:count])
            yield loader.relative(module, level, dotted or None) if level else loader.absolute(dotted)


def _exits(module: Module, signs: Signs) -> _Exits | None:
    """None if the module has a sign of a tensor."""
    if signs not in module.memo:
        module.memo[signs] = _scan(module, signs)
    found: _Exits | None = module.memo[signs]
    return found


def _scan(module: Module, signs: Signs) -> _Exits | None:
    source = module.source
    if module.is_stub or source.errors or source.limits or _SPEAKS_OF_TENSORS.search(source.text):
        return None
    exits = _Exits([], set())
    for node in ast.walk(source.tree):
        match node:
            case ast.expr_context():  # a third of all nodes
                pass
            case ast.Import(names):
                exits.imports.extend((0, alias.name) for alias in names)
            case ast.ImportFrom(name, names, level):
                exits.imports.append((level or 0, name or ""))
                exits.members.update(alias.name for alias in names)
            case ast.Attribute(_, name):
                if name in signs.attributes:
                    return None
                exits.members.add(name)
            case ast.Constant(str(text)) if text.isidentifier():  # as for `getattr`, or in `__all__`
                exits.members.add(text)
            case _ if _is_sign(node, module, signs):
                return None
    has_library = any(not level and name.partition(".")[0] in signs.libraries for level, name in exits.imports)
    return None if has_library or exits.members & _IMPORTS_BY_NAME else exits


def _is_sign(node: ast.AST, module: Module, signs: Signs) -> bool:
    match node:
        case ast.Name(name):
            return name in _IMPORTS_BY_NAME
        case ast.MatMult():
            return True
        case ast.Subscript(owner, ast.Tuple() | ast.Constant(None | EllipsisType())):
            return not _is_generic_type(owner)
        case ast.arg(name):
            return name in signs.parameters
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            return name in signs.functions or bool(parameter_shapes(module.source, node))
        case ast.Call(ast.Name("getattr"), [_, ast.Constant(name), *_]):
            return name in signs.attributes
        case ast.Call(callee):
            return any(pattern.search(_last_names(callee)) for pattern in signs.callees)
    return False


def _is_generic_type(node: ast.expr) -> bool:
    return _last_names(node).rpartition(".")[2] in _GENERIC_TYPES


def _last_names(node: ast.expr) -> str:
    """`b.c` for `a().b.c`."""
    if isinstance(node, ast.Attribute):
        return f"{_last_names(node.value)}.{node.attr}".lstrip(".")
    return node.id if isinstance(node, ast.Name) else ""
