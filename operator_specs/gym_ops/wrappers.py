"""Wrappers: the bases that programs derive from, and those that come with gymnasium and gym."""

from collections.abc import Callable

from operator_specs.common.dtypes import FLOAT32, UINT8
from operator_specs.common.names import under
from operator_specs.gym_ops.environments import ENV
from operator_specs.gym_ops.spaces import also_in_gym, flatten, new_box
from operator_specs.numpy_ops.arrays import array, read_dtype
from shape_engine.rules import Choice, Context, Instance, Registry, Shape, Size, Tensor, Value

specs = Registry()
Change = Callable[..., Tensor]
_WRAPPER, _OBSERVATIONS, _ACTIONS, _REWARDS = under(
    "gymnasium", "Wrapper ObservationWrapper ActionWrapper RewardWrapper"
)
_PACKAGE = "gymnasium.wrappers"
_LOST = "the observation is not known"
_LEGACY_RESIZE = "gym.wrappers.ResizeObservation"
_TRANSPARENT = (
    "Autoreset AutoResetWrapper ClipAction ClipReward DelayObservation HumanRendering MaxAndSkipObservation Monitor "
    "NormalizeReward OrderEnforcing PassiveEnvChecker RecordEpisodeStatistics RecordVideo RenderCollection "
    "RescaleAction StickyAction TimeLimit TransformReward vector.ClipAction vector.ClipReward vector.NormalizeReward "
    "vector.RecordEpisodeStatistics vector.RescaleAction vector.TransformReward"
)

specs.declare_class(_WRAPPER, ENV)
also_in_gym(specs, _WRAPPER, "gymnasium.core.Wrapper", "gymnasium.vector.VectorWrapper")
for _name in (_OBSERVATIONS, _ACTIONS, _REWARDS):
    specs.declare_class(_name, _WRAPPER)
    also_in_gym(specs, _name, _name.replace("gymnasium", "gymnasium.core"))


def _declare(names: str, base: str) -> list[str]:
    for name in under(_PACKAGE, names):
        specs.declare_class(name, base)
        also_in_gym(specs, name)
    return under(_PACKAGE, names)


@specs.rule(*[f"{name}.__init__" for name in (_WRAPPER, *_declare(_TRANSPARENT, _WRAPPER))])
def wrap(ctx: Context, self: Instance, env: Value, *_: Value, **options: Value) -> None:
    ctx.set(self, env=env)


@specs.rule(
    *under(_WRAPPER, "observation_space action_space single_observation_space single_action_space num_envs unwrapped"),
    is_property=True,
)
def inner_attribute(ctx: Context, self: Instance) -> Value:
    return ctx.get(ctx.get(self, "env"), ctx.name.rpartition(".")[2])


@specs.rule(*under(_WRAPPER, "reset step"))
def inner_call(ctx: Context, self: Instance, *args: Value, **options: Value) -> Value:
    return ctx.call_method(ctx.get(self, "env"), ctx.name.rpartition(".")[2], *args, **options)


@specs.rule(f"{_ACTIONS}.step")
def step_with_action(ctx: Context, self: Instance, action: Value) -> Value:
    return inner_call(ctx, self, ctx.call_method(self, "action", action))


def _changed(ctx: Context, wrapper: Instance, result: Value, index: int, method: str) -> Value:
    if not isinstance(result, tuple) or len(result) < 2 or isinstance(result[index], Choice):
        ctx.give_up("it is not known what the environment returns")
    return (*result[:index], ctx.call_method(wrapper, method, result[index]), *result[index + 1 :])


@specs.rule(f"{_REWARDS}.step")
def step_with_reward(ctx: Context, self: Instance, action: Value) -> Value:
    return _changed(ctx, self, inner_call(ctx, self, action), 1, "reward")


@specs.rule(*under(_OBSERVATIONS, "reset step"))
def with_observation(ctx: Context, self: Instance, *args: Value, **options: Value) -> Value:
    result = inner_call(ctx, self, *args, **options)
    has_info = isinstance(result, tuple) and len(result) > 1 and getattr(result[-1], "type", "dict") == "dict"
    if ctx.name.endswith("step") or has_info:
        return _changed(ctx, self, result, 0, "observation")
    return ctx.call_method(self, "observation", result) if isinstance(result, Tensor) else ctx.give_up(_LOST)


def changes_observations(names: str) -> Callable[[Change], Change]:
    """Declare wrappers by what they do to an array. The function gets it, and the other arguments of the wrapper."""

    def declare(change: Change) -> Change:
        classes = _declare(names, _OBSERVATIONS)
        specs.rule(private := f"{_PACKAGE}._{change.__name__}")(change)

        @specs.rule(*[f"{name}.__init__" for name in classes])
        def build(ctx: Context, self: Instance, env: Value, *args: Value, **options: Value) -> None:
            ctx.set(self, env=env, observation_space=ctx.unknown(_LOST), _arguments=args, _options=(*options.items(),))
            one = ctx.call(private, ctx.call_method(ctx.get(env, "observation_space"), "sample"), *args, **options)
            ctx.set(self, observation_space=new_box(ctx, ctx.convert(one, Tensor)))

        @specs.rule(*[f"{name}.observation" for name in classes])
        def observe(ctx: Context, self: Instance, observation: Value) -> Value:
            return ctx.call(private, observation, *ctx.get(self, "_arguments"), **dict(ctx.get(self, "_options")))

        return change

    return declare


@changes_observations("NormalizeObservation vector.NormalizeObservation RescaleObservation")
def normalised(ctx: Context, x: Tensor, *_: Value, **options: Value) -> Tensor:
    """The dtype depends on the release."""
    return array(x.shape, None)


@changes_observations("DtypeObservation")
def converted(ctx: Context, x: Tensor, dtype: Value) -> Tensor:
    return array(x.shape, read_dtype(dtype, None))


@changes_observations("ReshapeObservation")
def reshaped(ctx: Context, x: Tensor, shape: Shape) -> Tensor:
    return x.with_shape(*shape)


@changes_observations("GrayscaleObservation GrayScaleObservation")
def greyed(ctx: Context, x: Tensor, keep_dim: bool = False) -> Tensor:
    return array((*ctx.dims(x, 3)[:2], *[1] * keep_dim), UINT8)


@changes_observations("ResizeObservation")
def resized(ctx: Context, x: Tensor, shape: Shape) -> Tensor:
    return array((*(shape * 2)[:2], *ctx.leading(x, 2)[1]), UINT8)


@specs.rule(f"{_PACKAGE}.ResizeObservation.step", f"{_PACKAGE}.ResizeObservation.reset")
def resized_result(ctx: Context, self: Instance, *args: Value, **options: Value) -> Value:
    """Whether a grey frame has an axis for its one channel depends on the release, and not on the space."""
    channels = ctx.get(ctx.get(self, "observation_space"), "shape", Shape)[2:]
    if channels == (1,) or (not channels and ctx.is_instance(self, _LEGACY_RESIZE)):
        ctx.give_up("the axes of a resized grey frame depend on the release")
    return with_observation(ctx, self, *args, **options)


del specs.aliases[_LEGACY_RESIZE]
specs.declare_class(_LEGACY_RESIZE, f"{_PACKAGE}.ResizeObservation")


@changes_observations("FrameStackObservation FrameStack")
def stacked(ctx: Context, x: Tensor, stack_size: Size = 0, *_: Value, num_stack: Size = 0, **options: Value) -> Tensor:
    return x.with_shape(stack_size + num_stack, *x.shape)


@changes_observations("AtariPreprocessing")
def preprocessed(
    ctx: Context,
    x: Value,
    noop_max: Value = 30,
    frame_skip: Value = 4,
    screen_size: Shape = (84,),
    terminal_on_life_loss: Value = False,
    grayscale_obs: bool = True,
    grayscale_newaxis: bool = False,
    scale_obs: bool = False,
) -> Tensor:
    channels = (3,) if not grayscale_obs else (1,) * grayscale_newaxis
    return array((screen_size[-1], screen_size[0], *channels), FLOAT32 if scale_obs else UINT8)


(_FLATTEN,) = _declare("FlattenObservation", _OBSERVATIONS)
(_TRANSFORM,) = _declare("TransformObservation", _OBSERVATIONS)


@specs.rule(f"{_FLATTEN}.__init__")
def flatten_observation(ctx: Context, self: Instance, env: Value) -> None:
    ctx.set(self, env=env, observation_space=ctx.unknown(_LOST))
    ctx.set(self, observation_space=new_box(ctx, flatten(ctx, ctx.get(env, "observation_space", Instance))))


@specs.rule(f"{_FLATTEN}.observation")
def flat_observation(ctx: Context, self: Instance, observation: Value) -> Value:
    return ctx.call_method(ctx.get(self, "observation_space"), "sample")


@specs.rule(f"{_TRANSFORM}.__init__")
def transform_observation(
    ctx: Context, self: Instance, env: Value, func: Value = None, observation_space: Value = None, f: Value = None
) -> None:
    ctx.set(self, env=env, func=func or f)
    if observation_space is not None:
        ctx.set(self, observation_space=observation_space)


@specs.rule(f"{_TRANSFORM}.observation")
def transformed(ctx: Context, self: Instance, observation: Value) -> Value:
    return ctx.call(ctx.get(self, "func"), observation)
