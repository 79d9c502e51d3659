"""What the use of an attribute says about a value that is not known."""

from __future__ import annotations

from shape_engine.guesses import Guess
from shape_engine.infer import configs
from shape_engine.machine.state import Frame
from shape_engine.objects import attributes, classes
from shape_engine.places import Reason
from shape_engine.sources.module import Module
from shape_engine.sources.queries import mentioned_names
from shape_engine.symbolic import Role
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ARRAY, NUMERIC, TENSOR, Bound, External, Opaque, Tensor, Value

_METHODS = frozenset(("get", "pop", "items", "keys", "values", "copy", "update", "eval", "train"))


def attribute(frame: Frame, owner: Opaque, name: str) -> Value:
    conventions = frame.run.registry.conventions
    if name == "shape" and owner.type in NUMERIC and owner.declared and owner.symbol is None:
        owner.type, owner.declared = None, False  # A number has no shape, so its annotation is wrong.
    if owner.type is None and owner.cls is None and owner.symbol is None:
        if name in conventions.moving_methods:
            return Bound(External("shapelens.moved"), (owner,))
        kind = _kind_with(frame, name, owner.kind) if _may_be_tensor(frame, owner, name) else None
        if kind is not None:
            _take_for(frame, owner, kind)
            return attributes.find(frame, owner.as_tensor(), name)
        frame.run.observer.blur(owner.place)
    if name in _METHODS and frame.callee is frame.node and not configs.defines(frame, owner, name):
        return Bound(External(f"shapelens.opaque.{name}"), (owner,))
    return configs.field(frame, owner, name)


def take_for_array(frame: Frame, owner: Opaque, index: Value) -> bool:
    """Whether a value that is indexed like an array is one. Only NumPy reads backwards."""
    parts = index if isinstance(index, tuple) else (index,)
    if any(isinstance(part, slice) and isinstance(part.step, int) and part.step < 0 for part in parts):
        kind: str | None = ARRAY
    else:
        kind = next((part.kind for part in parts if isinstance(part, Tensor)), None) or _kind_around(frame)
    if kind is None or not (_is_layer(frame) or frame.guess(Guess.IS_TENSOR)):
        return False
    _take_for(frame, owner, kind)
    return True


def _take_for(frame: Frame, owner: Opaque, kind: str) -> None:
    root = owner
    while root.source is not None:
        root = root.source
    if root.tensor is None:
        root.tensor = root.as_operand().replace(kind=kind).resting_on(frame.run.facts.ledger.current)
    if root is not owner:
        owner.operand = None


def _kind_with(frame: Frame, name: str, origin: str) -> str | None:
    """The class of arrays that has an attribute. If several have it: that of its origin, or of the code around."""
    registry = frame.run.registry
    owners = [kind for kind in (TENSOR, ARRAY) if f"{kind}.{name}" in registry.rules]
    if not owners or name in registry.conventions.shared_methods:
        return None
    if origin == ARRAY and ARRAY in owners:
        return ARRAY
    if owners == [TENSOR] and name not in registry.conventions.array_members:
        return TENSOR
    kind = _kind_around(frame)
    return kind if kind in owners and (_is_layer(frame) or frame.guess(Guess.IS_TENSOR)) else None


def _kind_around(frame: Frame) -> str | None:
    """By the array libraries that the present function uses, or else those that its file imports.

    A file that imports nothing at all is a sketch, written where shapes are shown.
    """
    function, module, conventions = frame.function, frame.module, frame.run.registry.conventions
    if _is_layer(frame):
        return TENSOR
    if _imported_packages not in module.memo:
        module.memo[_imported_packages] = _imported_packages(module)
    packages: dict[str, str] = module.memo[_imported_packages]
    mentioned = remembered(function.node, mentioned_names) if function else frozenset()
    used = {package for name, package in packages.items() if name in mentioned}
    for candidates in (used, set(packages.values())):
        for package, kind in conventions.array_packages.items():
            if package in candidates:
                return kind
    return None if packages else TENSOR


def _is_layer(frame: Frame) -> bool:
    owner = frame.function.owner if frame.function else None
    return owner is not None and classes.is_module_class(frame, owner)


def _imported_packages(module: Module) -> dict[str, str]:
    """The top-level package behind each imported name."""
    return {
        name: (getattr(statement, "module", None) or alias.name).partition(".")[0]
        for name, bindings in module.index.bindings.items()
        for statement, alias in bindings
        if alias is not None
    }


def _may_be_tensor(frame: Frame, owner: Opaque, name: str) -> bool:
    """A config's field may have any name, so only a call or `.shape` makes a hyperparameter a tensor.

    What has fields that no array has, as a model has its `blocks`, may have a `norm` too.
    """
    rules = frame.run.registry.rules
    fields = (key for key in owner.children if isinstance(key, str))
    is_object = any(f"{TENSOR}.{key}" not in rules and f"{ARRAY}.{key}" not in rules for key in fields)
    if configs.is_config_name(frame, owner.name) or (is_object and name != "shape"):
        return False
    is_called = frame.callee is frame.node
    return is_called or name == "shape" or (owner.role is not Role.PARAMETER and name in ("ndim", "T", "mT"))


def unset_attribute(frame: Frame, name: str) -> Opaque:
    if configs.is_config_name(frame, name):
        return Opaque(Role.PARAMETER, name, frame.place)
    reason = Reason(f"the attribute `{name}` is not set by the constructor", frame.place)
    return Opaque(Role.UNKNOWN, name, frame.place, reason)
