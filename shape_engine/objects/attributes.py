"""Reading and writing attributes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import is_

from shape_engine.guesses import Guess
from shape_engine.machine.branches import each_case
from shape_engine.machine.joins import name_option, name_size
from shape_engine.machine.state import Frame
from shape_engine.objects import classes, exceptions, introspection, natives
from shape_engine.objects.traits import traits_of
from shape_engine.sources.module import class_index
from shape_engine.symbolic import Expr
from shape_engine.values import (
    ABSENT,
    OTHER_KEYS,
    Bound,
    Choice,
    ClassValue,
    Descriptor,
    Device,
    DType,
    External,
    Function,
    Instance,
    ModuleValue,
    Opaque,
    Record,
    SizeTuple,
    Store,
    Super,
    Tensor,
    Value,
    excluding,
    present,
    settle,
)

_LIBRARY_TYPES: dict[type, str] = {SizeTuple: "torch.Size", DType: "torch.dtype", Device: "torch.device"}
_NAMESPACES = (External("types.SimpleNamespace"), External("argparse.Namespace"))


def over_present(frame: Frame, value: Choice, action: Callable[[Value], Value]) -> Value:
    """Apply `action` to each alternative but None, on which it would raise."""
    return each_case(frame.run, excluding(settle(value, frame.run.facts), None), action)


def get(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Choice):
        value = over_present(frame, owner, lambda option: get(frame, option, name))
        name_size(value, name)
        return value
    value = find(frame, owner, name)
    if type(value) in (Expr, Choice) and frame.run.constructing and frame.run.policy.knows_history:
        name_option(value, name)
    if frame.run.catchers and (value is ABSENT or isinstance(value, Choice)) and is_complete(frame, owner):
        each_case(
            frame.run, value, lambda found: exceptions.implicit(frame, "AttributeError") if found is ABSENT else None
        )
    if isinstance(value, Choice):
        value = present(settle(value, frame.run.facts))
    return _missing(frame, owner, name) if value is ABSENT else value


def is_complete(frame: Frame, owner: Value) -> bool:
    """Whether every attribute of the value is known, so that one that is not found is not there."""
    if isinstance(owner, Instance):
        is_namespace = owner.cls in _NAMESPACES
        is_known = is_namespace or (classes.is_closed(frame, owner.cls) and not has_unread_hook(frame, owner))
        return is_known and not owner.generic and OTHER_KEYS not in owner.cells
    if isinstance(owner, ClassValue):
        return classes.is_closed(frame, owner) and not owner.node.keywords
    return owner is None or isinstance(owner, (str, int, float))


def has_unread_hook(frame: Frame, owner: Instance) -> bool:
    """Whether its class has a `__getattr__` that this run leaves out."""
    is_run = "__getattr__" in traits_of(frame, owner.cls).hooks
    return not is_run and classes.lookup(frame, owner.cls, "__getattr__") is not ABSENT


def unless_missing(frame: Frame, read: Callable[[], Value]) -> Value:
    """ABSENT where `read` raises `AttributeError`."""
    return classes.attempt(frame, "AttributeError", read)


def private_name(frame: Frame, name: str) -> str:
    """`self.__x` in the class `A` means `self._A__x`."""
    scope = classes.method_scope(frame) if name[:2] == "__" and name[-2:] != "__" else None
    owner = scope.function.owner if scope and scope.function else None
    return f"_{owner.node.name.lstrip('_')}{name}" if owner else name


def _missing(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Tensor):
        frame.run.observer.missing_rule(frame.place, f"{owner.kind}.{name}")
        return frame.unknown(f"there is no rule for `{owner.kind}.{name}`")
    if isinstance(owner, ModuleValue):
        return frame.run.evaluator.module_member(frame, owner.module, name)
    if isinstance(owner, (Instance, Super)) and name == "get":
        return Bound(External("shapelens.opaque.get"), (frame.unknown("this mapping is not known"),))
    if not isinstance(owner, Instance):
        return frame.unknown(f"the attribute `{name}` is not known")
    if name not in owner.assumed:
        owner.assumed[name] = frame.run.policy.unset_attribute(frame, owner, name)
    return owner.assumed[name]


def find(frame: Frame, owner: Value, name: str) -> Value:
    """The attribute, which may be ABSENT, or ABSENT on some paths."""
    if isinstance(owner, Tensor):
        if owner.leaf is not None and name in owner.leaf.cells:
            return owner.leaf.cells[name]
        return natives.member(frame, owner.kind, name, owner)
    frame.run.observer.names.add(name)
    if isinstance(owner, Instance):
        return _of_instance(frame, owner, name)
    if isinstance(owner, External):
        return _of_external(frame, owner, name)
    if isinstance(owner, Opaque):
        return _of_opaque(frame, owner, name)
    if isinstance(owner, ModuleValue):
        return frame.run.evaluator.module_member(frame, owner.module, name, False)
    if isinstance(owner, ClassValue):
        return _of_class(frame, owner, name)
    if isinstance(owner, Super):
        return _of_super(frame, owner, name)
    if isinstance(owner, Record) and (found := _of_record(frame, owner, name)) is not ABSENT:
        return found
    if name == "__class__":
        return frame.call(External("builtins.type"), (owner,), {})
    if isinstance(owner, Function):
        return owner.cells[name] if name in owner.cells else introspection.of_definition(frame, owner, name)
    if isinstance(owner, Descriptor):
        return introspection.of_descriptor(owner, name)
    if isinstance(owner, Bound):
        found = introspection.of_bound(owner, name)
        return find(frame, owner.function, name) if found is ABSENT and owner.kwargs is None else found
    if (
        type(owner) in _LIBRARY_TYPES
        and (found := natives.member(frame, _LIBRARY_TYPES[type(owner)], name, owner)) is not ABSENT
    ):
        return found
    return natives.method(owner, name)


def _of_instance(frame: Frame, owner: Instance, name: str) -> Value:
    hooks = traits_of(frame, owner.cls).hooks
    if not hooks or (name[:2] == "__" and name[-2:] == "__"):
        return find_plainly(frame, owner, name)

    def by_hook(hook: str) -> Value:
        method = classes.bound_member(frame, owner, owner.cls, hook)
        return unless_missing(frame, lambda: frame.call(method, (name,), {}))

    if "__getattribute__" in hooks:
        found = _remembering(frame, owner, name, partial(by_hook, "__getattribute__"))
    else:
        found = find_plainly(frame, owner, name)
    if "__getattr__" not in hooks or (owner.generic and not frame.run.policy.knows_history):
        return found
    return each_case(frame.run, found, lambda option: by_hook("__getattr__") if option is ABSENT else option)


def _remembering(frame: Frame, owner: Instance, name: str, ask: Callable[[], Value]) -> Value:
    """An imported hook that gave the stored value, and changed nothing, is not asked again until the object changes."""
    run, cells = frame.run, owner.cells
    seen = run.plain_reads.get((owner, name))
    if seen is not None and name in cells and len(seen) == len(cells) and all(map(is_, seen, cells.values())):
        return cells[name]
    version, found = run.journal.version, ask()
    if version == run.journal.version and name in cells and found is cells[name] and not run.path:
        hook = classes.lookup(frame, owner.cls, "__getattribute__")
        if isinstance(hook, Function) and hook.scope.module is not run.main:
            run.plain_reads[owner, name] = tuple(cells.values())
    return found


def find_plainly(frame: Frame, owner: Instance, name: str) -> Value:
    """`object.__getattribute__`."""
    value = owner.cells.get(name, ABSENT)
    if value is not ABSENT and _data_descriptor(frame, owner, name) is None:
        if isinstance(value, Choice) and present(value) is not value:
            inherited = classes.lookup(frame, owner.cls, name)
            if inherited is not ABSENT:
                bound = partial(classes.bind, frame, inherited, owner, owner.cls, name)
                return each_case(frame.run, value, lambda option: bound() if option is ABSENT else option)
        return value
    if name == "__class__":
        return owner.cls
    if name == "__dict__":
        ancestors = (cls for cls in classes.ancestry(frame, owner.cls) if isinstance(cls, ClassValue))
        frame.run.observer.names.update(f"{cls.node.name}.__dict__" for cls in ancestors)
        return introspection.live_attributes(owner)
    value = classes.bound_member(frame, owner, owner.cls, name)
    if value is not ABSENT:
        return value
    if name in ("__module__", "__doc__", "__annotations__") and isinstance(owner.cls, ClassValue):
        return introspection.of_definition(frame, owner.cls, name)
    if name in ("__setattr__", "__getattribute__", "__delattr__"):
        return Bound(External(f"builtins.object.{name}"), (owner,))
    return natives.method(owner.content, name) if isinstance(owner.content, (str, int, float)) else ABSENT


def _data_descriptor(frame: Frame, owner: Instance, name: str) -> Function | Descriptor | Instance | None:
    """The member of the class that comes before the instance's own attribute."""
    if name not in traits_of(frame, owner.cls).managed:
        return None
    member = classes.lookup(frame, owner.cls, name)
    if isinstance(member, Instance):
        return member if classes.lookup(frame, member.cls, "__set__") is not ABSENT else None
    is_property = isinstance(member, (Function, Descriptor)) and member.kind == "property"
    return (
        member
        if isinstance(member, (Function, Descriptor)) and is_property and classes.accessor(member, "setter")
        else None
    )


def _of_class(frame: Frame, cls: ClassValue, name: str) -> Value:
    if (
        name[:2] == "__"
        and name not in cls.cells
        and (own := introspection.of_definition(frame, cls, name)) is not ABSENT
    ):
        return own
    found = classes.bound_member(frame, None, cls, name)
    if found is not ABSENT:
        return found
    if name in ("__members__", "_member_map_") and classes.is_enum(frame, cls):
        return frame.call(External("shapelens.enum_members"), (cls,), {})
    if name in ("_fields", "_make") and External("typing.NamedTuple") in classes.ancestry(frame, cls):
        return tuple(class_index(cls.node).fields) if name == "_fields" else Bound(External("shapelens.make"), (cls,))
    if name in _OF_OBJECT and classes.is_closed(frame, cls):
        return External(f"builtins.object.{name}")
    metaclass = classes.metaclass_of(frame, cls)
    return ABSENT if metaclass is None else classes.bound_member(frame, cls, metaclass, name)


_OF_OBJECT = frozenset(("__init__", "__new__", "__init_subclass__", "__setattr__", "__getattribute__", "__delattr__"))


def _of_super(frame: Frame, owner: Super, name: str) -> Value:
    receiver = owner.receiver
    cls = receiver.cls if isinstance(receiver, (Instance, Opaque, Record)) else receiver
    if not isinstance(cls, ClassValue):
        cls = owner.after
    if cls is receiver and owner.after not in classes.ancestry(frame, cls):
        return classes.bound_member(frame, receiver, owner.after, name, owner.after)  # In a metaclass.
    found = classes.bound_member(frame, None if cls is receiver else receiver, cls, name, owner.after)
    if found is not ABSENT or not (name in _OF_OBJECT or name == "__getattr__"):
        return found
    if name == "__init__" and not classes.is_closed(frame, cls):
        return ABSENT
    method = External(f"builtins.object.{'__getattribute__' if name == '__getattr__' else name}")
    return method if name == "__new__" else Bound(method, (receiver,))


def _of_record(frame: Frame, owner: Record, name: str) -> Value:
    if name in owner.fields:
        return owner[owner.fields.index(name)]
    if name == "_fields":
        return owner.fields
    return classes.bound_member(frame, owner, owner.cls, name) if isinstance(owner.cls, ClassValue) else ABSENT


def _of_external(frame: Frame, owner: External, name: str) -> Value:
    if (
        owner.name in frame.run.registry.classes
        and (found := classes.bound_member(frame, None, owner, name)) is not ABSENT
    ):
        return found
    if name == "__version__" and owner.name in frame.run.registry.libraries:
        return frame.call(External("importlib.metadata.version"), (owner.name,), {})
    if name in ("__name__", "__qualname__") and (owner.name in frame.run.registry.classes or "builtins." in owner.name):
        return owner.name.rpartition(".")[2]
    if name == "__name__" and owner.name == "collections.OrderedDict":
        return "OrderedDict"
    if owner.name not in frame.run.registry.classes and owner.name.startswith(("builtins.", "collections.")):
        if (found := classes.bound_member(frame, None, owner, name)) is not ABSENT:
            return found
        if owner.name == "builtins.str" and hasattr(str, name):
            return Bound(External("shapelens.call_method"), (name,))
    if name.startswith("__") and name != "__init__":
        return frame.unknown(f"`{owner.name}.{name}` is not known")
    return natives.external(frame.run, f"{owner.name}.{name}")


def _of_opaque(frame: Frame, owner: Opaque, name: str) -> Value:
    if name in owner.cells:
        return owner.cells[name]
    if owner.candidates is not ABSENT and frame.guess(Guess.DEFAULTS):
        return get(frame, owner.candidates, name)
    if owner.tensor is not None or owner.type == "tensor":
        return find(frame, owner.as_tensor(), name)
    return frame.run.policy.unknown_attribute(frame, owner, name)


def put(frame: Frame, owner: Value, name: str, value: Value) -> None:
    if isinstance(owner, Choice):
        over_present(frame, owner, lambda option: put(frame, option, name, value))
    elif isinstance(owner, Instance):
        hook = "__delattr__" if value is ABSENT else "__setattr__"
        if hook in traits_of(frame, owner.cls).hooks:
            frame.call_method(owner, hook, name, *(() if value is ABSENT else (value,)))
        elif frame.run.catchers and value is not ABSENT and classes.option(frame, owner.cls, "frozen") is True:
            exceptions.implicit(frame, "AttributeError")
        else:
            put_plainly(frame, owner, name, value)
    elif isinstance(owner, ClassValue):
        frame.run.traits.clear()
        frame.run.journal.write(owner, name, value)
    elif isinstance(owner, ModuleValue):
        frame.run.journal.write(frame.run.scope_of(owner.module), name, value)
    elif isinstance(owner, Store) and owner.is_object:
        frame.run.journal.write(owner, name, value)
    elif isinstance(owner, Tensor) and owner.leaf is not None and name not in ("data", "grad"):
        frame.run.journal.write(owner.leaf, name, value)


def put_plainly(frame: Frame, owner: Instance, name: str, value: Value) -> None:
    """`object.__setattr__`, or `object.__delattr__` for ABSENT."""
    traits, given = traits_of(frame, owner.cls), () if value is ABSENT else (value,)
    member = classes.lookup(frame, owner.cls, name) if name in traits.managed else ABSENT
    if isinstance(member, (Function, Descriptor)) and member.kind == "property":
        if (accessor := classes.accessor(member, "setter" if given else "deleter")) is not None:
            frame.call(accessor, (owner, *given), {})
            return
        exceptions.implicit(frame, "AttributeError")
    hook = "__set__" if given else "__delete__"
    if isinstance(member, Instance) and classes.lookup(frame, member.cls, hook) is not ABSENT:
        frame.call_method(member, hook, owner, *given)
    elif given and traits.setter is not None:
        frame.call(traits.setter, (owner, name, value), {})
    elif not given and classes.is_module_class(frame, owner.cls):
        libraries = (base.name for base in classes.ancestry(frame, owner.cls) if isinstance(base, External))
        rule = next(rule for base in libraries if (rule := f"{base}.__delattr__") in frame.run.registry.rules)
        frame.call(External(rule), (owner, name), {})
    else:
        if isinstance(value, Instance) and owner.cells.get(name, ABSENT) is None and frame.run.policy.knows_history:
            frame.run.journal.write(owner, name, ABSENT)  # A layer takes its place among the children only now.
        frame.run.journal.write(owner, name, value)
