"""Walking through the modules, parameters and buffers of a model."""

from collections.abc import Iterable, Iterator

from operator_specs.common.names import under
from operator_specs.nn.members import MODULE, Kind, Member, dotted, members_of, tree_of
from shape_engine.rules import Context, Instance, ListValue, Many, Registry, Tensor, Value, alternatives, flattened

specs = Registry()
NOT_LISTED = "the members of this module are not all known"


@specs.rule(f"{MODULE}._members")
def members(ctx: Context, self: Instance) -> Value:
    """How a scenario finds the parts of a model."""
    return tuple(map(tuple, members_of(ctx, self)))


def require_walk(ctx: Context, self: Instance) -> None:
    if not ctx.lists_members:
        ctx.give_up("the members of a module are not listed here")


def listing(ctx: Context, found: Iterable[Member], is_named: bool) -> list[Value]:
    """Each member, or each pair of a name and a member. Members that are not known become a run of any length."""
    items: list[Value] = []
    for member in found:
        if member.kind != "unknown":
            items.append((member.name, member.value) if is_named else member.value)
        elif not items or not isinstance(items[-1], Many):
            item = (ctx.unknown(NOT_LISTED), ctx.unknown(NOT_LISTED)) if is_named else ctx.unknown(NOT_LISTED)
            items.append(Many((item,), ctx.fresh(NOT_LISTED, low=0)))
    return items


def _iterator(ctx: Context, found: Iterable[Member]) -> Value:
    return ctx.call("builtins.iter", ListValue(listing(ctx, found, ".named_" in ctx.name)))


def _once_each(found: Iterable[Member]) -> Iterator[Member]:
    seen: set[int] = set()
    for member in found:
        identity = id(getattr(member.value, "leaf", None) or member.value)
        if identity not in seen:
            seen.add(identity)
            yield member


@specs.rule(*under(MODULE, "children named_children"))
def children(ctx: Context, self: Instance) -> Value:
    found = [member for member in members_of(ctx, self) if member.kind in ("module", "unknown")]
    if all(member.kind == "module" for member in found):
        return _iterator(ctx, _once_each(found))
    if ctx.name.endswith(".children") and ctx.is_instance(self, "torch.nn.Sequential"):
        return ctx.call("builtins.iter", ctx.get(self, "_layers"))
    return _iterator(ctx, found) if ctx.lists_members else ctx.unknown(NOT_LISTED)


@specs.rule(*under(MODULE, "modules named_modules"))
def modules(ctx: Context, self: Instance, memo: Value = None, prefix: str = "", remove_duplicate: bool = True) -> Value:
    require_walk(ctx, self)
    return _iterator(ctx, (module for module, _ in tree_of(ctx, self, prefix, set() if remove_duplicate else None)))


def _tensors(ctx: Context, self: Instance, kind: Kind, prefix: str, recurse: bool, once: bool) -> Iterator[Member]:
    require_walk(ctx, self)
    for module, inside in tree_of(ctx, self, prefix, set() if once else None):
        wanted = (member for member in inside if member.kind in (kind, "unknown"))
        yield from (member._replace(name=dotted(module.name, member.name)) for member in wanted)
        if not recurse:
            return


@specs.rule(*under(MODULE, "named_parameters named_buffers"))
def named_tensors(
    ctx: Context, self: Instance, prefix: str = "", recurse: bool = True, remove_duplicate: bool = True
) -> Value:
    kind: Kind = "parameter" if ctx.name.endswith("parameters") else "buffer"
    found = _tensors(ctx, self, kind, prefix, recurse, remove_duplicate)
    return _iterator(ctx, _once_each(found) if remove_duplicate else found)


@specs.rule(*under(MODULE, "parameters buffers"))
def tensors(ctx: Context, self: Instance, recurse: bool = True) -> Value:
    return named_tensors(ctx, self, "", recurse)


def _child(ctx: Context, module: Value, name: str) -> Value:
    found = members_of(ctx, module) if isinstance(module, Instance) else ()
    known = next((member.value for member in found if member.name == name), None)
    return ctx.get(module, name) if known is None else known


@specs.rule(*under(MODULE, "get_submodule get_parameter get_buffer"))
def get_member(ctx: Context, self: Value, target: str) -> Value:
    for name in target.split(".") if target else ():
        self = _child(ctx, self, name)
    return self


@specs.rule(f"{MODULE}.set_submodule")
def set_submodule(ctx: Context, self: Instance, target: str, module: Value, strict: Value = False) -> None:
    path, _, name = target.rpartition(".")
    ctx.call_method(get_member(ctx, self, path), "add_module", name, module)


def possible_children(ctx: Context, self: Instance) -> list[Instance]:
    """Each module that is, or may be, a child."""
    held = flattened(tuple(member.value for member in members_of(ctx, self) if member.kind in ("module", "unknown")))
    options = (option for value in held for option in alternatives(value[-1] if isinstance(value, tuple) else value))
    return list(dict.fromkeys(each for each in options if isinstance(each, Instance) and ctx.is_instance(each, MODULE)))


@specs.rule(f"{MODULE}.apply")
def apply(ctx: Context, self: Instance, fn: Value) -> Value:
    if ctx.lists_members:
        for child in possible_children(ctx, self):
            apply(ctx, child, fn)
        ctx.call(fn, self)
    return self


@specs.rule(f"{MODULE}.requires_grad_")
def requires_grad_(ctx: Context, self: Instance, requires_grad: Value = True) -> Value:
    for _, inside in tree_of(ctx, self, "", set()):
        for member in inside:
            if member.kind == "parameter" and isinstance(member.value, Tensor) and member.value.leaf:
                ctx.set(member.value.leaf, requires_grad=requires_grad)
    return self


@specs.rule(f"{MODULE}.train")
def train(ctx: Context, self: Instance, mode: Value = True) -> Value:
    """An instance that stands for all of its class stays in either mode."""
    if not self.generic or ctx.lists_members:
        ctx.set(self, training=mode)
        for child in possible_children(ctx, self):
            is_own = ctx.lists_members and ctx.may_override(child, "train")
            ctx.call_method(child, "train", mode) if is_own else train(ctx, child, mode)
    return self


@specs.rule(f"{MODULE}.eval")
def evaluate(ctx: Context, self: Instance) -> Value:
    ctx.call_method(self, "train", False) if ctx.lists_members else train(ctx, self, False)
    return self


@specs.rule(*under(MODULE, "train eval apply requires_grad_ share_memory"))
def itself(ctx: Context, self: Value, /, *args: Value, **kwargs: Value) -> Value:
    return self
