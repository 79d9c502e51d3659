"""Environments, alone and in vectors, and what their `reset` and `step` return."""

import re

from operator_specs.common.dtypes import BOOL, FLOAT64, is_floating
from operator_specs.common.indexing import length_of
from operator_specs.common.names import under
from operator_specs.common.scalars import unknown_flag
from operator_specs.gym_ops.spaces import DISCRETE, TUPLE, also_in_gym, new_box
from operator_specs.gym_ops.standard import Layout, spaces_of
from operator_specs.numpy_ops.arrays import array
from shape_engine.rules import Context, Instance, Many, Opaque, Registry, Size, Value, flattened

specs = Registry()
ENV, VECTOR = "gymnasium.Env", "gymnasium.vector.VectorEnv"
_MADE = "gymnasium.envs.Environment"
_VECTORS = [f"{package}.vector.{kind}VectorEnv" for package in ("gymnasium", "gym") for kind in ("Sync", "Async")]
_RETURNS_PAIRS = (0, 26)
"""From this release of gym on, `reset` also returns `info`, and `step` five values and not four."""

specs.declare_class(ENV)
specs.declare_class(VECTOR)
specs.declare_class(_MADE, ENV, shown=("id",))
also_in_gym(specs, ENV, "gymnasium.core.Env")
also_in_gym(specs, VECTOR, "gymnasium.vector.vector_env.VectorEnv")
also_in_gym(specs, "gymnasium.register", "gymnasium.envs.register", "gymnasium.envs.registration.register")
for _name in _VECTORS:
    specs.declare_class(_name, VECTOR, shown=("num_envs",))


def _returns_pairs(ctx: Context) -> bool | None:
    """If gym is not installed, the code shows for which release it is written."""
    if ctx.name.startswith("gymnasium."):
        return True
    version = ctx.call("importlib.metadata.version", "gym")
    if isinstance(version, str):
        return tuple(map(int, re.findall(r"\d+", version)[:2])) >= _RETURNS_PAIRS
    lengths = ctx.unpackings("step") & {4, 5}
    return 5 in lengths if len(lengths) == 1 else None


def _space(ctx: Context, layout: Layout, name: str, is_recent: bool) -> Value:
    if isinstance(layout, int):
        return ctx.call(DISCRETE, ctx.sourced(layout, name))
    if isinstance(layout, list):
        return ctx.call(TUPLE, tuple(_space(ctx, part, name, is_recent) for part in layout))
    # Early releases give doubles, whatever the space says.
    dtype = layout.dtype if is_recent or not is_floating(layout.dtype) else None
    return new_box(ctx, array(tuple(ctx.sourced(size, name) for size in layout.shape), dtype))


@specs.rule("gymnasium.register")
def register(ctx: Context, id: Value, entry_point: Value = None, *_: Value, **options: Value) -> None:
    if isinstance(id, str):
        is_plain = not isinstance(entry_point, str) and options.keys() <= {"max_episode_steps", "reward_threshold"}
        ctx.change_setting(f"gym {id}", entry_point if is_plain else ctx.unknown("this environment is not known"))


@specs.rule("gymnasium.make", "gym.make")
def make(ctx: Context, id: Value, max_episode_steps: Value = None, **options: Value) -> Value:
    if isinstance(id, str) and (entry_point := ctx.setting(f"gym {id}")) is not None:
        return ctx.call(entry_point, **options)
    pairs = _returns_pairs(ctx)
    found = spaces_of(id, options) if isinstance(id, str) else None
    why = f"the spaces of {id if isinstance(id, str) else 'this environment'} are not known"
    spaces = [_space(ctx, layout, str(id), pairs is True) for layout in found] if found else []
    observations, actions = spaces or (ctx.unknown(why), ctx.unknown(why))
    return ctx.new(_MADE, id=id, observation_space=observations, action_space=actions, _pairs=pairs)


def _fill_vector(ctx: Context, vector: Instance, env: Value, count: Size) -> None:
    ctx.set(vector, num_envs=count, envs=(Many((env,), count),), is_vector_env=True, _pairs=_returns_pairs(ctx))
    for name in ("observation_space", "action_space"):
        single = ctx.get(env, name)
        ctx.set(vector, **{f"single_{name}": single, name: ctx.call_method(single, "_batched", count)})


@specs.rule(*[f"{name}.__init__" for name in _VECTORS])
def vector_env(ctx: Context, self: Instance, env_fns: Value, *_: Value, **options: Value) -> None:
    makers = ctx.items(env_fns)
    first = next(flattened(makers), None)
    if first is None or options.get("observation_mode", "same") != "same" or options.get("observation_space"):
        ctx.give_up("the environments are not known")
    _fill_vector(ctx, self, ctx.call(first), length_of(ctx, makers))
    ctx.set(self, _rewards=FLOAT64)


@specs.rule("gymnasium.make_vec", "gymnasium.vector.make", "gym.vector.make")
def make_vec(ctx: Context, id: Value, num_envs: Size = 1, *, wrappers: Value = None, **options: Value) -> Instance:
    for name in ("vectorization_mode", "vector_kwargs", "asynchronous"):
        options.pop(name, None)
    env = make(ctx, id, **options)
    if wrappers is not None:
        env = ctx.chain(wrappers, env) if ctx.name.endswith("make_vec") else ctx.unknown("a wrapper is not known")
    vector = ctx.new(_VECTORS[0], _rewards=None)
    _fill_vector(ctx, vector, env, num_envs)
    return vector


def _info(ctx: Context) -> Opaque:
    info = ctx.number("the entries of `info` depend on the environment")
    info.type = "dict"
    return info


def _observation(ctx: Context, env: Instance) -> Value:
    return ctx.call_method(ctx.get(env, "observation_space"), "_observed")


@specs.rule(*[f"{name}.reset" for name in (_MADE, *_VECTORS)])
def reset(ctx: Context, self: Instance, *_: Value, return_info: Value = False, **options: Value) -> Value:
    pairs = ctx.get(self, "_pairs") if return_info is False else return_info
    if not isinstance(pairs, bool):
        ctx.give_up("what `reset` returns depends on the release of gym")
    return (_observation(ctx, self), _info(ctx)) if pairs else _observation(ctx, self)


@specs.rule(*[f"{name}.step" for name in (_MADE, *_VECTORS)])
def step(ctx: Context, self: Instance, action: Value) -> Value:
    pairs = ctx.get(self, "_pairs")
    if not isinstance(pairs, bool):
        ctx.give_up("what `step` returns depends on the release of gym")
    if ctx.is_instance(self, VECTOR):
        shape = (ctx.get(self, "num_envs", Size),)
        reward, ends = array(shape, ctx.get(self, "_rewards")), [array(shape, BOOL)] * (1 + pairs)
        return (_observation(ctx, self), reward, *ends, _info(ctx))
    flags = [unknown_flag(ctx, "the end of an episode depends on the environment") for _ in range(1 + pairs)]
    return (_observation(ctx, self), ctx.number("the reward depends on the environment"), *flags, _info(ctx))


@specs.rule(*under(ENV, "__init__ reset close seed"), f"{VECTOR}.close", "gymnasium.register_envs")
def without_result(ctx: Context, *args: Value, **options: Value) -> None:
    return None


@specs.rule(f"{ENV}.unwrapped", f"{VECTOR}.unwrapped", is_property=True)
def unwrapped(ctx: Context, self: Instance) -> Instance:
    return self


@specs.rule(f"{ENV}.np_random", is_property=True)
def np_random(ctx: Context, self: Instance) -> Value:
    return ctx.call("numpy.random.default_rng")
