"""Spaces.

Other rules reach a space through its methods, so that one which depends on a branch is served too. Two are private:
`_observed` is an observation in the space, and `_batched` the space of a vector environment.
"""

from operator_specs.common.dtypes import FLOAT32, INT8, INT64
from operator_specs.common.labels import scalar_of
from operator_specs.common.names import under
from operator_specs.common.scalars import unknown_flag
from operator_specs.numpy_ops.arrays import array, as_array, is_number, promote_all, read_dtype
from shape_engine.rules import Context, DictValue, DType, Instance, Opaque, Registry, Shape, Size, Tensor, Value

specs = Registry()
SPACE, BOX, DISCRETE, MULTI_DISCRETE, MULTI_BINARY, TUPLE, DICT = under(
    "gymnasium.spaces", "Space Box Discrete MultiDiscrete MultiBinary Tuple Dict"
)
_ARRAYS = (BOX, MULTI_DISCRETE, MULTI_BINARY)


def also_in_gym(specs: Registry, name: str, *others: str) -> None:
    """Make other names in gymnasium, and all their twins in gym, lead to `name`."""
    for other in (name, *others):
        specs.alias(other.replace("gymnasium", "gym", 1), name)
    for other in others:
        specs.alias(other, name)


specs.declare_class(SPACE)
also_in_gym(specs, SPACE, "gymnasium.Space", "gymnasium.spaces.space.Space")
for _name, _module in zip(
    (*_ARRAYS, DISCRETE, TUPLE, DICT),
    ("box", "multi_discrete", "multi_binary", "discrete", "tuple", "dict"),
    strict=True,
):
    specs.declare_class(_name, SPACE, shown=("n",) if _name == DISCRETE else ("shape",) if _name in _ARRAYS else ())
    also_in_gym(specs, _name, _name.replace("spaces.", f"spaces.{_module}."))
for _name in ("flatdim", "flatten"):
    also_in_gym(specs, f"gymnasium.spaces.{_name}", f"gymnasium.spaces.utils.{_name}")


def new_box(ctx: Context, like: Tensor) -> Instance:
    box = ctx.new(BOX)
    _hold(ctx, box, like.shape, like.dtype)
    return box


def _hold(ctx: Context, space: Instance, shape: Shape, dtype: DType | None) -> None:
    limit = array(shape, dtype)
    ctx.set(space, shape=shape, dtype=dtype or ctx.unknown("the dtype is not known"), low=limit, high=limit)


@specs.rule(f"{BOX}.__init__")
def box(
    ctx: Context, self: Instance, low: Value, high: Value, shape: Value = None, dtype: Value = None, seed: Value = None
) -> None:
    if shape is None:
        limits = [as_array(ctx, limit).shape for limit in (low, high) if not is_number(limit)]
        shape = next((own for own in limits if ctx.rank(own) is not None), limits[0] if limits else (1,))
    _hold(ctx, self, ctx.convert(shape, Shape), read_dtype(dtype, FLOAT32))


@specs.rule(f"{DISCRETE}.__init__")
def discrete(ctx: Context, self: Instance, n: Value, seed: Value = None, start: Value = 0, dtype: Value = None) -> None:
    ctx.set(self, n=n, start=start, shape=(), dtype=dtype or INT64)


@specs.rule(f"{MULTI_DISCRETE}.__init__")
def multi_discrete(ctx: Context, self: Instance, nvec: Value, dtype: Value = None, *_: Value, **options: Value) -> None:
    counts = ctx.call("numpy.array", nvec, dtype or INT64)
    ctx.set(self, nvec=counts, shape=as_array(ctx, counts).shape, dtype=dtype or INT64)


@specs.rule(f"{MULTI_BINARY}.__init__")
def multi_binary(ctx: Context, self: Instance, n: Value, seed: Value = None) -> None:
    ctx.set(self, n=n, shape=ctx.convert(n, Shape), dtype=INT8)


@specs.rule(f"{TUPLE}.__init__")
def tuple_space(ctx: Context, self: Instance, spaces: Value, seed: Value = None) -> None:
    ctx.set(self, spaces=ctx.items(spaces), shape=None)


@specs.rule(f"{DICT}.__init__")
def dict_space(ctx: Context, self: Instance, spaces: Value = None, seed: Value = None, **named: Value) -> None:
    named.pop("sort_keys", None)
    ctx.set(self, spaces=ctx.call("builtins.dict", () if spaces is None else spaces, **named), shape=None)


def _like(ctx: Context, space: Instance) -> Tensor:
    return array(ctx.get(space, "shape", Shape), read_dtype(ctx.get(space, "dtype"), None))


@specs.rule(*[f"{name}.{method}" for name in _ARRAYS for method in ("sample", "_observed")])
def array_sample(ctx: Context, self: Instance, mask: Value = None, probability: Value = None) -> Tensor:
    return _like(ctx, self)


@specs.rule(f"{DISCRETE}.sample")
def discrete_sample(ctx: Context, self: Instance, mask: Value = None, probability: Value = None) -> Opaque:
    return scalar_of(ctx, _like(ctx, self))


@specs.rule(f"{DISCRETE}._observed")
def discrete_state(ctx: Context, self: Instance) -> Opaque:
    state = ctx.number("this state depends on the environment")
    state.type = "int"
    return state


def _parts(ctx: Context, space: Instance) -> dict[Value, Value]:
    parts = ctx.get(space, "spaces")
    if not isinstance(parts, DictValue):
        return dict(enumerate(ctx.convert(parts, tuple[Instance, ...])))
    return ctx.give_up("the parts of the space are not known") if parts.others else dict(parts.entries())


def _each_part(ctx: Context, space: Instance, method: str, *args: Value) -> Value:
    results = {key: ctx.call_method(part, method, *args) for key, part in _parts(ctx, space).items()}
    return results if ctx.is_instance(space, DICT) else tuple(results.values())


@specs.rule(*under(TUPLE, "sample _observed"), *under(DICT, "sample _observed"))
def composite_sample(ctx: Context, self: Instance, mask: Value = None) -> Value:
    return _each_part(ctx, self, ctx.name.rpartition(".")[2])


@specs.rule(*under(TUPLE, "__getitem__ __len__"), *under(DICT, "__getitem__ __len__ keys values items"))
def composite_member(ctx: Context, self: Instance, *args: Value) -> Value:
    parts, name = ctx.get(self, "spaces"), ctx.name.rpartition(".")[2]
    function = {"__getitem__": "operator.getitem", "__len__": "builtins.len"}.get(name)
    return ctx.call(function, parts, *args) if function else ctx.call_method(parts, name)


@specs.rule(*[f"{name}._batched" for name in (*_ARRAYS, DISCRETE)])
def batched(ctx: Context, self: Instance, count: Size) -> Instance:
    one = _like(ctx, self)
    many = one.with_shape(count, *one.shape)
    if ctx.is_instance(self, DISCRETE):
        return ctx.new(MULTI_DISCRETE, nvec=many, shape=many.shape, dtype=ctx.get(self, "dtype"))
    return new_box(ctx, many)


@specs.rule(f"{TUPLE}._batched", f"{DICT}._batched")
def composite_batched(ctx: Context, self: Instance, count: Size) -> Value:
    return ctx.call(ctx.name.rpartition(".")[0], _each_part(ctx, self, "_batched", count))


@specs.rule("gymnasium.spaces.flatten")
def flatten(ctx: Context, space: Instance, x: Value = None) -> Tensor:
    """A discrete value becomes a one-hot vector."""
    if ctx.is_instance(space, TUPLE) or ctx.is_instance(space, DICT):
        parts = [flatten(ctx, ctx.convert(part, Instance)) for part in _parts(ctx, space).values()]
        return array((sum(map(ctx.numel, parts)),), promote_all(part.dtype for part in parts) if parts else None)
    like = _like(ctx, space)
    if ctx.is_instance(space, DISCRETE):
        return like.with_shape(ctx.get(space, "n", Size))
    if ctx.is_instance(space, MULTI_DISCRETE):
        return like.with_shape(ctx.convert(ctx.call_method(ctx.get(space, "nvec"), "sum"), Size))
    return like.with_shape(ctx.numel(like))


@specs.rule("gymnasium.spaces.flatdim")
def flatdim(ctx: Context, space: Instance) -> Size:
    return ctx.numel(flatten(ctx, space))


@specs.rule(*under(SPACE, "contains __contains__"))
def contains(ctx: Context, self: Instance, x: Value) -> Opaque:
    return unknown_flag(ctx, "the outcome depends on data")


@specs.rule(f"{SPACE}.seed")
def seed_space(ctx: Context, self: Instance, seed: Value = None) -> Opaque:
    return ctx.number("this seed is random")
