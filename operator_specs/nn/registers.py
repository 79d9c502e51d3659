"""`_modules`, `_parameters` and `_buffers`: dicts through which a module's members are read and written."""

from operator_specs.common.names import under
from operator_specs.nn.containers import DICT_OPERATIONS
from operator_specs.nn.members import LISTING, MODULE, members_of
from operator_specs.nn.tree import NOT_LISTED
from shape_engine.rules import Context, DictValue, Instance, Registry, Value

specs = Registry()
_REGISTER = f"{MODULE}._Register"
_SETTERS = {"module": "add_module", "parameter": "register_parameter", "buffer": "register_buffer"}
specs.declare_class(_REGISTER)


@specs.rule(*[f"{MODULE}._{kind}s" for kind in _SETTERS], is_property=True)
def register(ctx: Context, self: Instance) -> Value:
    return ctx.new(_REGISTER, owner=self, kind=ctx.name.rpartition("._")[2][:-1])


def _contents(ctx: Context, self: Instance) -> Value:
    found = [
        each for each in members_of(ctx, ctx.get(self, "owner")) if each.kind in (ctx.get(self, "kind"), "unknown")
    ]
    if any(member.kind == "unknown" for member in found):
        return ctx.unknown(NOT_LISTED)
    return DictValue({member.name: member.value for member in found})


@specs.rule(*under(_REGISTER, "keys values items get copy"))
def read(ctx: Context, self: Instance, *args: Value) -> Value:
    owner, method = ctx.get(self, "owner"), ctx.name.rpartition(".")[2]
    if method == "values" and ctx.get(self, "kind") == "module" and ctx.is_instance(owner, LISTING):
        return list(ctx.items(ctx.get(owner, "_layers")))
    return ctx.call_method(_contents(ctx, self), method, *args)


@specs.rule(*under(_REGISTER, " ".join(DICT_OPERATIONS)))
def operation(ctx: Context, self: Instance, *args: Value) -> Value:
    owner, method = ctx.get(self, "owner"), ctx.name.rpartition(".")[2]
    if method == "__getitem__" and isinstance(args[0], str) and args[0] in owner.cells:
        return ctx.get(owner, args[0])
    return ctx.call(DICT_OPERATIONS[method], _contents(ctx, self), *args)


@specs.rule(f"{_REGISTER}.__setitem__")
def write(ctx: Context, self: Instance, name: Value, value: Value) -> None:
    ctx.call_method(ctx.get(self, "owner"), _SETTERS[ctx.get(self, "kind")], name, value)


@specs.rule(f"{_REGISTER}.update")
def update(ctx: Context, self: Instance, other: DictValue) -> None:
    for pair in other.pairs():
        write(ctx, self, *(pair if isinstance(pair, tuple) else [ctx.unknown(NOT_LISTED)] * 2))


@specs.rule(*under(_REGISTER, "pop __delitem__"))
def remove(ctx: Context, self: Instance, name: str, default: Value = None) -> Value:
    value = ctx.call_method(_contents(ctx, self), "get", name, default)
    ctx.call_method(ctx.get(self, "owner"), "__delattr__", name)
    return value
