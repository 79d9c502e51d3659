"""Weights that are computed from other parameters: weight and spectral norms, parametrisations and pruning."""

from operator_specs.common.names import under
from operator_specs.nn.hooks import add_hook
from operator_specs.nn.layers import NN
from operator_specs.nn.members import MODULE, buffer_mark, set_buffers
from shape_engine.rules import ABSENT, Context, Instance, Leaf, Registry, Tensor, Value, product

specs = Registry()
_UTILS = f"{NN}.utils"
_LIST = f"{_UTILS}.parametrize.ParametrizationList"
_WEIGHT_NORM, _SPECTRAL_NORM, _ORTHOGONAL = under(f"{_UTILS}.parametrizations", "_WeightNorm _SpectralNorm _Orthogonal")
specs.declare_class(_LIST, f"{NN}.ModuleList")
for _name in (_WEIGHT_NORM, _SPECTRAL_NORM, _ORTHOGONAL):
    specs.declare_class(_name, MODULE)


def _weight(ctx: Context, module: Value, name: Value) -> Tensor | None:
    """None if too little is known. The module then no longer lists all its parameters."""
    weight = ctx.get(module, name) if isinstance(module, Instance) and isinstance(name, str) else None
    if isinstance(weight, Tensor) and ctx.rank(weight):
        return weight
    if isinstance(module, Instance):
        ctx.set(module, _unnamed=ctx.unknown("a weight that is not known is reparametrised"))
    return None


def _set_computed(ctx: Context, module: Instance, name: str, weight: Tensor) -> None:
    ctx.set(module, **{name: weight.replace()})


def _lengths(ctx: Context, weight: Tensor, dim: Value) -> Tensor:
    """The parameter that holds a norm for each index of one axis."""
    if dim is None or dim == -1:
        lengths = weight.with_shape()
    elif isinstance(dim, int):
        shape, kept = ctx.axis(weight, dim)
        lengths = weight.with_shape(*[size if index == kept else 1 for index, size in enumerate(shape)])
    else:
        lengths = weight.with_shape(ctx.fresh_axes("the axis of the norm is not known"))
    return lengths.restated(leaf=Leaf())


def _singular_vectors(ctx: Context, module: Value, weight: Tensor, dim: Value) -> tuple[Tensor, Tensor]:
    if dim is None:
        dim = int(ctx.is_instance(module, f"{NN}._ConvTransposeNd"))
    if not isinstance(dim, int):
        return weight.with_shape(ctx.fresh("the axis is not known")), weight.with_shape(ctx.fresh("it is not known"))
    sizes = list(ctx.dims(weight))
    return weight.with_shape(sizes.pop(ctx.axis(weight, dim)[1])), weight.with_shape(product(sizes))


@specs.rule(f"{_UTILS}.weight_norm")
def weight_norm(ctx: Context, module: Value, name: Value = "weight", dim: Value = 0) -> Value:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        ctx.set(module, **{f"{name}_g": _lengths(ctx, weight, dim), f"{name}_v": weight.restated(leaf=Leaf())})
        _set_computed(ctx, module, str(name), weight)
    return module


@specs.rule(f"{_UTILS}.spectral_norm")
def spectral_norm(
    ctx: Context,
    module: Value,
    name: Value = "weight",
    n_power_iterations: Value = 1,
    eps: Value = 1e-12,
    dim: Value = None,
) -> Value:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        ctx.set(module, **{f"{name}_orig": weight})
        set_buffers(
            ctx,
            module,
            **dict(zip((f"{name}_u", f"{name}_v"), _singular_vectors(ctx, module, weight, dim), strict=True)),
        )
        _set_computed(ctx, module, str(name), weight)
    return module


@specs.rule(*under(f"{_UTILS}.prune", "identity random_unstructured l1_unstructured random_structured ln_structured"))
@specs.rule(f"{_UTILS}.prune.custom_from_mask")
def prune(ctx: Context, module: Value, name: Value, *options: Value, **named: Value) -> Value:
    weight = _weight(ctx, module, name)
    if weight is not None and weight.leaf and isinstance(module, Instance):
        ctx.set(module, **{f"{name}_orig": weight})
        set_buffers(ctx, module, **{f"{name}_mask": weight.replace()})
        _set_computed(ctx, module, str(name), weight)
    return module


def _restore(ctx: Context, module: Value, name: Value) -> None:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        ctx.set(module, **{str(name): ABSENT})
        ctx.set(module, **{str(name): weight.restated(leaf=Leaf())})


@specs.rule(*under(_UTILS, "remove_weight_norm remove_spectral_norm prune.remove"))
def remove(ctx: Context, module: Value, name: Value = "weight") -> Value:
    if isinstance(module, Instance):
        parts = [f"{name}_{suffix}" for suffix in ("g", "v", "u", "orig", "mask")]
        ctx.set(module, **dict.fromkeys([*parts, *map(buffer_mark, parts)], ABSENT))
    _restore(ctx, module, name)
    return module


def _parametrize(ctx: Context, module: Instance, name: str, step: Value, weight: Tensor, **originals: Value) -> None:
    if "parametrizations" not in module.cells:
        ctx.set(module, parametrizations=ctx.call(f"{NN}.ModuleDict"))
    table = ctx.get(module, "parametrizations", Instance)
    if name in table.cells:
        ctx.call_method(table.cells[name], "append", step)
        return
    steps = ctx.convert(ctx.call(_LIST, [step]), Instance)
    ctx.set(steps, **originals or {"original": weight})
    ctx.set(steps, _handle=add_hook(ctx, module, ctx.partial(f"{_LIST}._refresh", steps, name), is_before=True))
    ctx.call_method(table, "__setitem__", name, steps)
    _set_computed(ctx, module, name, weight)


@specs.rule(f"{_LIST}._refresh")
def refresh(ctx: Context, steps: Instance, name: str, module: Instance, args: Value) -> None:
    if ctx.counts_costs:
        weight = ctx.call(steps)
        ctx.set(module, **{name: weight.restated(leaf=None) if isinstance(weight, Tensor) else weight})


@specs.rule(f"{_LIST}.forward")
def list_forward(ctx: Context, self: Instance) -> Value:
    first, *others = ctx.items(self)
    originals = [self.cells[name] for name in ("original", "original0", "original1") if name in self.cells]
    return ctx.chain(tuple(others), ctx.call(first, *originals))


@specs.rule(*[f"{name}.forward" for name in (_WEIGHT_NORM, _SPECTRAL_NORM, _ORTHOGONAL)])
def same_shape(ctx: Context, self: Instance, *tensors: Tensor) -> Tensor:
    return tensors[-1].replace()


@specs.rule(f"{_UTILS}.parametrize.register_parametrization")
def register_parametrization(
    ctx: Context, module: Value, tensor_name: Value, parametrization: Value, *, unsafe: Value = False
) -> Value:
    """Only an unsafe parametrisation may change a shape."""
    if (weight := _weight(ctx, module, tensor_name)) is not None and isinstance(module, Instance):
        _parametrize(ctx, module, str(tensor_name), parametrization, weight)
        if ctx.call("builtins.hasattr", parametrization, "right_inverse") is not False:
            ctx.set(module, _unnamed=ctx.unknown("`right_inverse` may split a parameter"))
    if unsafe is not False and isinstance(module, Instance) and isinstance(tensor_name, str):
        ctx.set(module, **{tensor_name: ctx.unknown("a parametrisation may have changed this shape")})
    return module


@specs.rule(f"{_UTILS}.parametrizations.weight_norm")
def parametrized_weight_norm(ctx: Context, module: Value, name: Value = "weight", dim: Value = 0) -> Value:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        originals = {"original0": _lengths(ctx, weight, dim), "original1": weight.restated(leaf=Leaf())}
        _parametrize(ctx, module, str(name), ctx.new(_WEIGHT_NORM), weight, **originals)
    return module


@specs.rule(f"{_UTILS}.parametrizations.spectral_norm")
def parametrized_spectral_norm(
    ctx: Context,
    module: Value,
    name: Value = "weight",
    n_power_iterations: Value = 1,
    eps: Value = 1e-12,
    dim: Value = None,
) -> Value:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        step, (left, right) = ctx.new(_SPECTRAL_NORM), _singular_vectors(ctx, module, weight, dim)
        if ctx.rank(weight) != 1:
            set_buffers(ctx, step, _u=left, _v=right)
        _parametrize(ctx, module, str(name), step, weight)
    return module


@specs.rule(f"{_UTILS}.parametrizations.orthogonal")
def orthogonal(
    ctx: Context,
    module: Value,
    name: Value = "weight",
    orthogonal_map: Value = None,
    *,
    use_trivialization: bool = True,
) -> Value:
    if (weight := _weight(ctx, module, name)) is not None and isinstance(module, Instance):
        step, (batch, (rows, columns)) = ctx.new(_ORTHOGONAL), ctx.trailing(weight, 2)
        if use_trivialization:
            set_buffers(ctx, step, base=weight.with_shape(*batch, *[ctx.maximum(rows, columns)] * 2))
        _parametrize(ctx, module, str(name), step, weight)
    return module


@specs.rule(f"{_UTILS}.parametrize.is_parametrized")
def is_parametrized(ctx: Context, module: Instance, tensor_name: str | None = None) -> Value:
    table = module.cells.get("parametrizations")
    if module.generic or not isinstance(table, Instance | None):
        ctx.give_up("it is not known whether this module is parametrised")
    return table is not None and (tensor_name is None or tensor_name in table.cells)


@specs.rule(f"{_UTILS}.parametrize.remove_parametrizations")
def remove_parametrizations(ctx: Context, module: Value, tensor_name: Value, leave_parametrized: Value = True) -> Value:
    table = module.cells.get("parametrizations") if isinstance(module, Instance) else None
    if isinstance(module, Instance) and isinstance(table, Instance) and tensor_name in table.cells:
        ctx.call_method(ctx.get(ctx.call_method(table, "pop", tensor_name), "_handle"), "remove")
        if not ctx.items(table):
            ctx.set(module, parametrizations=ABSENT)
        _restore(ctx, module, tensor_name)
    return module
