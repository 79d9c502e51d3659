"""What is usually so in model code."""

import re

from operator_specs.autograd import retention
from operator_specs.common.names import words
from operator_specs.nn.hooks import HOOKS
from operator_specs.nn.wrappers import COMPILING
from shape_engine.rules import ARRAY, TENSOR, Context, Conventions, Guess, Registry, Tensor, Value

specs = Registry()

_NOT_KNOWN = "it is not known what this call returns"

_STEPS = "the cache holds the steps of earlier calls too"


@specs.rule("_usual.elementwise")
def elementwise(ctx: Context, x: Tensor) -> Value:
    return x.with_shape(*x.shape) if ctx.guess(Guess.LAYER_NAMES) else ctx.give_up(_NOT_KNOWN)


@specs.rule("_usual.fused_norm")
def fused_norm(ctx: Context, x: Tensor, weight: Value, /, *args: Value, **kwargs: Value) -> Value:
    return elementwise(ctx, x)


@specs.rule("_usual.cache_update")
def cache_update(ctx: Context, keys: Tensor, values: Tensor, /, *args: Value, **kwargs: Value) -> Value:
    """A key-value cache returns all that it holds: the same axes, with more steps."""
    if not ctx.guess(Guess.LAYER_NAMES):
        ctx.give_up(_NOT_KNOWN)
    if not ctx.guess(Guess.CACHE_STEPS):
        return tuple(
            x.with_shape(*[ctx.fresh(_STEPS) for _ in ctx.dims(x)[1:]], ctx.size(x, -1)) for x in (keys, values)
        )
    steps = ctx.fresh(_STEPS)
    parts = [(x, *ctx.trailing(x, 2)) for x in (keys, values)]
    return tuple(x.with_shape(*leading, steps, width) for x, leading, (_, width) in parts)


CONVENTIONS = Conventions(
    inputs={
        "input_ids": "batch seq",
        "token_type_ids": "batch seq",
        "position_ids": "_ seq",
        "inputs_embeds": "batch seq _",
        "decoder_input_ids": "batch target_seq",
        "decoder_inputs_embeds": "batch target_seq _",
        "encoder_hidden_states": "batch source_seq _",
    },
    axis_names={1: "N", 2: "B D", 3: "B T C", 4: "B C H W", 5: "B C D H W"},
    batch_names=frozenset(words("B b bs bsz batch batch_size n_batch")),
    entry_points=("forward", "__call__"),
    module_base="torch.nn.Module",
    calls=(
        (
            re.compile(r"(^|[._])(act|activation|nonlinearity|drop|dropout|drop_path|norm|se)(_fn|_func|_?\d)?$"),
            "_usual.elementwise",
        ),
        (re.compile(r"fused_(layer|rms)_norm"), "_usual.fused_norm"),
        (re.compile(r"(cache|past)\w*\.update$"), "_usual.cache_update"),
    ),
    configs=re.compile(r"(^|_)(config|cfg|conf|args|opts?|hparams|hps|settings)$"),
    field_aliases="attribute_map",
    shared_methods=frozenset(
        words("get items values keys copy update pop index count split sort add type data append format to_dict resize")
    ),
    compiling_flags=frozenset(COMPILING),
    memory_switches=frozenset(words("grad_checkpointing gradient_checkpointing")),
    array_members=frozenset(words("data device diagonal itemsize nbytes put trace")),
    array_packages={
        "torch": TENSOR,
        **dict.fromkeys(words("jax flax tensorflow keras mlx cupy paddle")),
        "numpy": ARRAY,
        "einops": TENSOR,
    },
    moving_methods=frozenset(("to", "cuda", "cpu")),
    hooks=HOOKS,
    conversions=frozenset(words("to cuda cpu type type_as float double half bfloat16 contiguous")),
    views=words("__getitem__ unsqueeze view reshape expand expand_as"),
    readers=words("__lt__ __le__ __gt__ __ge__ __eq__ __ne__ lt le gt ge __truediv__ __sub__ sort argsort"),
    in_place=re.compile(r".*[^_]_|__i(add|sub|mul|truediv|floordiv|mod|pow|and|or|xor)__"),
    retention=retention,
    initial_flags={"training": True, **dict.fromkeys(COMPILING, False)},
    managing_decorators=frozenset(("autocast",)),
)
