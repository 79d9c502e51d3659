"""Modules that hold modules or parameters. `members` says where they keep them."""

from operator_specs.common.names import under
from operator_specs.nn.members import LISTING, MAPPING, MODULE, given_names, names_in
from operator_specs.nn.module import put
from shape_engine.rules import (
    ABSENT,
    Context,
    DictValue,
    Instance,
    Leaf,
    ListValue,
    Many,
    Registry,
    Tensor,
    Value,
    alternatives,
)

specs = Registry()
SEQUENTIAL = "torch.nn.Sequential"
_LISTS = (SEQUENTIAL, "torch.nn.ModuleList", "torch.nn.ParameterList")
_DICTS = ("torch.nn.ModuleDict", "torch.nn.ParameterDict")
for _base, _names in {MODULE: (LISTING, MAPPING, "torch.nn.Identity"), LISTING: _LISTS, MAPPING: _DICTS}.items():
    for _name in _names:
        specs.declare_class(_name, base=_base)


def _each(classes: tuple[str, ...], names: str) -> list[str]:
    return [name for cls in classes for name in under(cls, names)]


def _method(ctx: Context) -> str:
    return ctx.name.rpartition(".")[2]


def _may_be_module(ctx: Context, value: Value) -> bool:
    return any(ctx.is_instance(option, MODULE) for option in alternatives(value))


def _member(ctx: Context, value: Value) -> Value:
    """A container of parameters makes one of any tensor."""
    is_plain = ".Parameter" in ctx.name and isinstance(value, Tensor) and value.leaf is None
    return value.restated(leaf=Leaf()) if is_plain and isinstance(value, Tensor) else value


def _members(ctx: Context, values: Value) -> tuple[Value, ...]:
    return tuple(_member(ctx, value) for value in ctx.items(values))


@specs.rule("torch.nn.Identity.forward")
def identity(ctx: Context, self: Instance, input: Value) -> Value:
    return input


@specs.rule(f"{SEQUENTIAL}.__init__")
def sequential_init(ctx: Context, self: Instance, *layers: Value) -> None:
    if len(layers) == 1 and isinstance(named := layers[0], DictValue):
        ctx.set(self, **{name: layer for name, layer in named.entries() if isinstance(name, str)})
        layers = ctx.items(ctx.call_method(named, "values"))
    ctx.set(self, _layers=ListValue(layers))


@specs.rule(f"{SEQUENTIAL}.forward")
def sequential_forward(ctx: Context, self: Instance, input: Value) -> Value:
    return ctx.chain(ctx.get(self, "_layers"), input, self)


@specs.rule(*_each(_LISTS[1:], "__init__"))
def list_init(ctx: Context, self: Instance, modules: Value = None, values: Value = None) -> None:
    given = values if modules is None else modules
    ctx.set(self, _layers=ListValue(() if given is None else _members(ctx, given)))


@specs.rule(*_each(_LISTS, "append insert"))
def list_grow(ctx: Context, self: Instance, *args: Value) -> Value:
    ctx.call_method(ctx.get(self, "_layers"), _method(ctx), *[_member(ctx, value) for value in args])
    return self


@specs.rule(*_each(_LISTS, "extend __iadd__"))
def list_extend(ctx: Context, self: Instance, other: Value) -> Value:
    ctx.call_method(ctx.get(self, "_layers"), "extend", _members(ctx, other))
    return self


@specs.rule(*_each(_LISTS, "__setitem__"))
def list_replace(ctx: Context, self: Instance, index: Value, module: Value) -> None:
    names, member = given_names(self), _member(ctx, module)
    ctx.call("operator.setitem", ctx.get(self, "_layers"), index, member)
    if isinstance(index, int) and -len(names) <= index < len(names) and (name := names[index]) is not None:
        ctx.set(self, **{name: member})


@specs.rule(*_each(_LISTS, "pop __delitem__"))
def list_delete(ctx: Context, self: Instance, index: Value) -> Value:
    """Those that are left are named by their positions."""
    layers = ctx.get(self, "_layers")
    ctx.set(self, **dict.fromkeys(filter(None, given_names(self)), ABSENT))
    if not isinstance(index, slice):
        return ctx.call_method(layers, "pop", index)
    items, gone = ctx.items(layers), ctx.call("operator.getitem", layers, index)
    if any(isinstance(item, Many) for item in items) or not _is_constant(index):
        ctx.set(layers, items=(Many((ctx.unknown("some layers were deleted"),), ctx.fresh("some were deleted", 0)),))
    else:
        ctx.set(layers, items=[item for place, item in enumerate(items) if place not in range(len(items))[index]])
    return ctx.new(ctx.name.rpartition(".")[0], _layers=gone)


def _is_constant(index: slice) -> bool:
    return index.step != 0 and all(isinstance(bound, int | None) for bound in (index.start, index.stop, index.step))


@specs.rule(*_each(_LISTS, "__add__"))
def list_add(ctx: Context, self: Instance, other: Value) -> Value:
    return ctx.new(ctx.name.rpartition(".")[0], _layers=ListValue(ctx.items(self) + ctx.items(other)))


@specs.rule(*under(SEQUENTIAL, "__mul__ __rmul__"))
def sequential_repeat(ctx: Context, self: Instance, other: Value) -> Value:
    return ctx.new(SEQUENTIAL, _layers=ctx.call("operator.mul", ctx.get(self, "_layers"), other))


@specs.rule(*_each(_LISTS, "__iter__"))
def list_items(ctx: Context, self: Instance) -> Value:
    return ListValue(ctx.items(ctx.get(self, "_layers")))


@specs.rule(*_each(_LISTS, "__len__"))
def list_length(ctx: Context, self: Instance) -> Value:
    return ctx.call("builtins.len", ctx.get(self, "_layers"))


@specs.rule(*_each(_LISTS, "__getitem__"))
def list_item(ctx: Context, self: Instance, index: Value) -> Value:
    found = ctx.call("operator.getitem", ctx.get(self, "_layers"), index)
    if not isinstance(index, slice):
        return found
    part = ctx.new(ctx.name.rpartition(".")[0], _layers=found)
    names = names_in(self)
    if ctx.name.startswith(SEQUENTIAL) and _is_constant(index) and None not in names:
        ctx.set(part, **dict(zip(map(str, names[index]), ctx.items(found), strict=False)))
    return part


@specs.rule(*_each(_LISTS[:2], "add_module register_module __setattr__"))
def list_add_named(ctx: Context, self: Instance, name: Value, module: Value) -> None:
    layers = self.cells.get("_layers")
    if isinstance(layers, ListValue) and (_method(ctx) != "__setattr__" or _may_be_module(ctx, module)):
        is_taken = isinstance(name, str) and (name in self.cells or name.isdecimal())
        if is_taken and name in (names := names_in(self)):
            position = names.index(str(name))
            ctx.set(layers, items=(*layers.items[:position], module, *layers.items[position + 1 :]))
        else:
            ctx.call_method(layers, "append", module)
    put(ctx, self, name, module)


@specs.rule(*_each(_LISTS[:2], "__delattr__"))
def list_delete_named(ctx: Context, self: Instance, name: str) -> None:
    layers, names = self.cells.get("_layers"), names_in(self)
    if isinstance(layers, ListValue) and name in names:
        kept = [(key, layer) for key, layer in zip(names, layers.items, strict=True) if key != name]
        ctx.set(self, **{key: layer for key, layer in kept if key is not None})
        ctx.set(layers, items=[layer for _, layer in kept])
    ctx.set(self, **{name: ABSENT})


@specs.rule(*_each(_DICTS, "__init__ update"))
def dict_update(ctx: Context, self: Instance, modules: Value = None, parameters: Value = None) -> None:
    entries, given = self.cells.get("_entries") or DictValue(), parameters if modules is None else modules
    ctx.call_method(entries, "update", ctx.get(given, "_entries") if ctx.is_instance(given, MAPPING) else given)
    assert isinstance(entries, DictValue)
    named = {name: value for name, value in entries.entries() if isinstance(name, str)}
    made = {name: member for name, value in named.items() if (member := _member(ctx, value)) is not value}
    ctx.set(entries, **made)
    ctx.set(self, _entries=entries, **named | made)


@specs.rule(*_each(_DICTS, "__setitem__ add_module register_module __setattr__"))
def dict_set(ctx: Context, self: Instance, key: Value, module: Value) -> None:
    is_entry = _method(ctx) != "__setattr__" or ("_entries" in self.cells and _may_be_module(ctx, module))
    if is_entry:
        ctx.call("operator.setitem", ctx.get(self, "_entries"), key, module := _member(ctx, module))
    if isinstance(key, str):
        ctx.set(self, **{key: module})


@specs.rule(*_each(_DICTS, "pop __delitem__ __delattr__"))
def dict_delete(ctx: Context, self: Instance, key: Value) -> Value:
    if isinstance(key, str):
        ctx.set(self, **{key: ABSENT})
    return ctx.call_method(ctx.get(self, "_entries"), "pop", key, None)


@specs.rule(*_each(_DICTS, "keys values items get"))
def dict_read(ctx: Context, self: Instance, *args: Value) -> Value:
    return ctx.call_method(ctx.get(self, "_entries"), _method(ctx), *args)


DICT_OPERATIONS = {
    "__getitem__": "operator.getitem",
    "__contains__": "operator.contains",
    "__len__": "builtins.len",
    "__iter__": "builtins.list",
}


@specs.rule(*_each(_DICTS, " ".join(DICT_OPERATIONS)))
def dict_operation(ctx: Context, self: Instance, *args: Value) -> Value:
    return ctx.call(DICT_OPERATIONS[_method(ctx)], ctx.get(self, "_entries"), *args)
