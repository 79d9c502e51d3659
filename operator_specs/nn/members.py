"""What a module holds: its children, parameters and buffers, under torch's names.

They are the instance's attributes. A container that is like a list has its own in `_layers`, each named by the
attribute that holds it too, or else by its position. One that is like a dict has them in `_entries`.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from shape_engine.rules import (
    Choice,
    Context,
    DictValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    Tensor,
    Value,
    alternatives,
)

MODULE = "torch.nn.Module"
LISTING, MAPPING = "torch.nn._Listing", "torch.nn._Mapping"
Kind: TypeAlias = Literal["module", "parameter", "buffer", "unknown"]


class Member(NamedTuple):
    kind: Kind
    """`unknown` stands for any number of members of any kind. A `module` may be a choice among modules."""
    name: str
    value: Value


def buffer_mark(name: str) -> str:
    """The attribute which says that `name` is a buffer. It holds whether the buffer is saved with the weights."""
    return f"{name} persists"


def set_buffers(ctx: Context, module: Instance, **buffers: Value) -> None:
    ctx.set(module, **buffers, **{buffer_mark(name): True for name in buffers})


def persists(module: Instance, buffer: Member) -> Value:
    leaf = buffer.value.leaf if isinstance(buffer.value, Tensor) else None
    return module.cells.get(buffer_mark(buffer.name), leaf and leaf.cells.get("persistent"))


def given_names(container: Instance) -> list[str | None]:
    """For each item of a container that is like a list, the attribute that holds it too."""
    layers = container.cells.get("_layers")
    holders: dict[frozenset[int], list[str]] = {}
    for name, value in container.cells.items():
        if isinstance(value, Instance | Choice | Opaque) and isinstance(name, str):
            holders.setdefault(frozenset(map(id, alternatives(value))), []).append(name)
    items = layers.items if isinstance(layers, ListValue) else ()
    found = (holders.get(frozenset(map(id, alternatives(item)))) for item in items)
    return [names.pop(0) if names else None for names in found]


def names_in(container: Instance) -> list[str | None]:
    """The name of each item of such a container. Those from the first run of unknown length on have no position."""
    layers = container.cells.get("_layers")
    items = layers.items if isinstance(layers, ListValue) else ()
    first_run = next((index for index, item in enumerate(items) if isinstance(item, Many)), len(items))
    return [name or (str(index) if index < first_run else None) for index, name in enumerate(given_names(container))]


def _held(ctx: Context, module: Instance) -> list[tuple[Value, Value]]:
    layers, entries = module.cells.get("_layers"), module.cells.get("_entries")
    listed: list[tuple[Value, Value]] = []
    if isinstance(layers, ListValue) and ctx.is_instance(module, LISTING):
        listed += zip(names_in(module), layers.items, strict=True)
    elif isinstance(entries, DictValue) and ctx.is_instance(module, MAPPING):
        listed += (pair if isinstance(pair, tuple) else (None, pair) for pair in entries.pairs())
    names = {name for name, _ in listed if isinstance(name, str)}
    return [*listed, *((name, value) for name, value in module.cells.items() if name not in names)]


def _kind(ctx: Context, module: Instance, name: Value, value: Value) -> Kind | None:
    if isinstance(value, Instance):
        return "module" if ctx.is_instance(value, MODULE) else None
    if isinstance(value, Choice):
        kinds = {_kind(ctx, module, name, option) for option in alternatives(value)}
        return kinds.pop() if kinds in ({None}, {"module"}) else "unknown"
    if isinstance(value, Tensor) and value.leaf is not None:
        return "unknown" if not value.leaf.is_certain else "buffer" if value.leaf.is_buffer else "parameter"
    if isinstance(value, Tensor | Opaque) and buffer_mark(str(name)) in module.cells:
        return "buffer"
    is_open = isinstance(value, Many) or (isinstance(value, Opaque) and value.type is None and value.symbol is None)
    return "unknown" if is_open else None


def members_of(ctx: Context, module: Instance) -> list[Member]:
    found = []
    for name, held in _held(ctx, module):
        value = ctx.convert(held, object) if isinstance(held, Choice) else held
        if (kind := _kind(ctx, module, name, value)) is not None:
            found.append(Member(kind, name, value) if isinstance(name, str) else Member("unknown", "?", value))
    return found


def tree_of(
    ctx: Context, module: Instance, prefix: str, seen: set[int] | None
) -> Iterator[tuple[Member, list[Member]]]:
    """A module and those inside it, each under its dotted name and with its members. With `seen`, each comes once."""
    pending, ancestors = [(Member("module", prefix, module), 0)], list[Value]()
    while pending:
        member, depth = pending.pop()
        del ancestors[depth:]
        if (seen is not None and id(member.value) in seen) or any(member.value is outer for outer in ancestors):
            continue
        if seen is not None:
            seen.add(id(member.value))
        ancestors.append(member.value)
        inside = _inside(ctx, member)
        yield member, inside
        children = (child for child in reversed(inside) if child.kind in ("module", "unknown"))
        pending += [(child._replace(name=dotted(member.name, child.name)), depth + 1) for child in children]


def _inside(ctx: Context, member: Member) -> list[Member]:
    if member.kind != "module":
        return []
    options = [members_of(ctx, option) for option in alternatives(member.value) if isinstance(option, Instance)]
    if len(options) == 1 or not any(options):
        return options[0]
    return [Member("unknown", "?", ctx.unknown("which layer this is depends on a branch"))]


def dotted(prefix: str, name: str) -> str:
    return f"{prefix}.{name}" if prefix else name
