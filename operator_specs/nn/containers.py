"""Modules that hold modules or parameters.

A list-like one keeps its members in the list `_layers`, and a dict-like one in the dict `_entries`.
"""

from operator_specs.common.names import under
from operator_specs.nn.members import LISTING, MAPPING, MODULE
from shape_engine.rules import Context, DictValue, Instance, ListValue, Registry, Value, alternatives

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


@specs.rule("torch.nn.Identity.forward")
def identity(ctx: Context, self: Instance, input: Value) -> Value:
    return input


@specs.rule(f"{SEQUENTIAL}.__init__")
def sequential_init(ctx: Context, self: Instance, *layers: Value) -> None:
    if len(layers) == 1 and isinstance(named := layers[0], DictValue):
        ctx.set(self, **{name: layer for name, layer in named.entries() if isinstance(name, str)})
        ctx.set(self, _names=ListValue(ctx.items(named)))
        layers = ctx.items(ctx.call_method(named, "values"))
    ctx.set(self, _layers=ListValue(layers))


@specs.rule(f"{SEQUENTIAL}.forward")
def sequential_forward(ctx: Context, self: Instance, input: Value) -> Value:
    return ctx.chain(ctx.get(self, "_layers"), input)


@specs.rule(*_each(_LISTS[1:], "__init__"))
def list_init(ctx: Context, self: Instance, modules: Value = None, values: Value = None) -> None:
    given = values if modules is None else modules
    ctx.set(self, _layers=ListValue(() if given is None else ctx.items(given)))


@specs.rule(*_each(_LISTS, "append extend insert pop __setitem__"))
def list_change(ctx: Context, self: Instance, *args: Value) -> Value:
    result = ctx.call_method(ctx.get(self, "_layers"), _method(ctx), *args)
    return result if _method(ctx) == "pop" else self


@specs.rule(*_each(_LISTS, "__delitem__"))
def list_delete(ctx: Context, self: Instance, index: Value) -> None:
    ctx.call_method(ctx.get(self, "_layers"), "pop", index)


@specs.rule(*_each(_LISTS, "__iadd__"))
def list_extend(ctx: Context, self: Instance, other: Value) -> Value:
    ctx.call_method(ctx.get(self, "_layers"), "extend", other)
    return self


@specs.rule(*_each(_LISTS, "__add__"))
def list_add(ctx: Context, self: Instance, other: Value) -> Value:
    return ctx.new(ctx.name.rpartition(".")[0], _layers=ListValue(ctx.items(self) + ctx.items(other)))


@specs.rule(*_each(_LISTS, "__iter__"))
def list_items(ctx: Context, self: Instance) -> Value:
    return ListValue(ctx.items(ctx.get(self, "_layers")))


@specs.rule(*_each(_LISTS, "__len__"))
def list_length(ctx: Context, self: Instance) -> Value:
    return ctx.call("builtins.len", ctx.get(self, "_layers"))


@specs.rule(*_each(_LISTS, "__getitem__"))
def list_item(ctx: Context, self: Instance, index: Value) -> Value:
    found = ctx.call("operator.getitem", ctx.get(self, "_layers"), index)
    return ctx.new(ctx.name.rpartition(".")[0], _layers=found) if isinstance(index, slice) else found


@specs.rule(*_each(_LISTS[:2], "add_module register_module __setattr__"))
def list_add_named(ctx: Context, self: Instance, name: Value, module: Value) -> None:
    layers, old = self.cells.get("_layers"), self.cells.get(name) if isinstance(name, str) else None
    if isinstance(layers, ListValue) and (_method(ctx) != "__setattr__" or _may_be_module(ctx, module)):
        position = next((i for i, layer in enumerate(layers.items) if layer is old and old is not None), None)
        if position is None and isinstance(name, str) and name.isdecimal() and int(name) < len(layers.items):
            position = int(name)
        if position is None:
            ctx.call_method(layers, "append", module)
        else:
            ctx.set(layers, items=(*layers.items[:position], module, *layers.items[position + 1 :]))
    if isinstance(name, str):
        ctx.set(self, **{name: module})


@specs.rule(*_each(_DICTS, "__init__ update"))
def dict_update(ctx: Context, self: Instance, modules: Value = None, parameters: Value = None) -> None:
    entries = self.cells.get("_entries") or DictValue()
    ctx.call_method(entries, "update", parameters if modules is None else modules)
    assert isinstance(entries, DictValue)
    ctx.set(self, _entries=entries, **{name: value for name, value in entries.entries() if isinstance(name, str)})


@specs.rule(*_each(_DICTS, "__setitem__ add_module register_module"))
def dict_set(ctx: Context, self: Instance, key: Value, module: Value) -> None:
    ctx.call("operator.setitem", ctx.get(self, "_entries"), key, module)
    if isinstance(key, str):
        ctx.set(self, **{key: module})


@specs.rule(*_each(_DICTS, "keys values items get pop"))
def dict_read(ctx: Context, self: Instance, *args: Value) -> Value:
    return ctx.call_method(ctx.get(self, "_entries"), _method(ctx), *args)


_DICT_OPERATIONS = {
    "__getitem__": "operator.getitem",
    "__contains__": "operator.contains",
    "__len__": "builtins.len",
    "__iter__": "builtins.list",
}


@specs.rule(*_each(_DICTS, " ".join(_DICT_OPERATIONS)))
def dict_operation(ctx: Context, self: Instance, *args: Value) -> Value:
    return ctx.call(_DICT_OPERATIONS[_method(ctx)], ctx.get(self, "_entries"), *args)
