"""The rules against PyTorch's own samples of its modules. A module's parameters and buffers count as results.

python -m tests.proof.module_db                          the figures of each family
python -m tests.proof.module_db --only 'Conv*' LSTM -v   the misses of some modules; -vv lists all
"""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import torch
from torch import nn
from torch.nn.utils.rnn import PackedSequence, pad_packed_sequence
from torch.testing._internal.common_modules import module_db

from operator_specs import load_registry
from shape_engine.values import Instance, present
from tests.proof.calls import Call, resolve
from tests.proof.prover import Prover
from tests.proof.runner import Job, main
from tests.proof.values import describe, leaves, mapped, replaced

SAMPLES_MUTATED = 20
ROUNDS_OF_MUTATION = 3
NO_SIZES = {"dim", "p", "norm_type", "ignore_index", "value", "threshold", "margin", "num_layers"}


@dataclass(frozen=True)
class ModuleCall(Call):
    """The first argument is the constructor's positional and keyword arguments, and the others are `forward`'s."""

    state: tuple[str, ...] = ()
    """The names of the module's parameters and buffers."""

    def build(self) -> nn.Module:
        args, kwargs = self.args[0]
        return resolve(self.name)(*args, **kwargs)

    def real(self):
        module = self.build()
        return module(*self.args[1:], **self.kwargs), [attrgetter(name)(module) for name in self.state]

    def model(self, sandbox, translate):
        def value_of(value):
            if isinstance(value, nn.TransformerEncoderLayer):
                attention = value.self_attn
                sizes = (attention.embed_dim, attention.num_heads, value.linear1.out_features)
                options = {"batch_first": attention.batch_first, "bias": value.linear1.bias is not None}
                return sandbox.call("torch.nn.TransformerEncoderLayer", *sizes, **options).value
            if isinstance(value, PackedSequence):
                padded, lengths = pad_packed_sequence(value)
                options = {"lengths": lengths.tolist(), "enforce_sorted": value.sorted_indices is None}
                return sandbox.call("torch.nn.utils.rnn.pack_padded_sequence", translate(padded), **options).value
            return translate(value)

        def setting_of(path, leaf):
            is_size = type(leaf) is int and not self.constructor_names(path[1]) & NO_SIZES
            return translate.size(leaf) if is_size else value_of(leaf)

        args, kwargs = mapped(self.args[0], setting_of)
        built = sandbox.call(self.name, *args, **kwargs)
        if built.errors:
            return built
        outcome = sandbox.call(built.value, *map(value_of, self.args[1:]), **translate(self.kwargs))
        state = [_attribute(built.value, name) for name in self.state]
        return outcome._replace(value=(_unpacked(outcome.value), state))

    def constructor_names(self, key: int | str) -> set[str]:
        return {key} if isinstance(key, str) else set(list(inspect.signature(resolve(self.name)).parameters)[key:][:1])

    def names_at(self, key: int | str) -> set[str]:
        return set()

    def __str__(self) -> str:
        return f"{Call(self.name, *self.args[0])}({describe(self.args[1:])[1:-1]}, {describe(self.kwargs)})"


def _attribute(value, path: str):
    for name in path.split("."):
        if isinstance(value, Instance):
            value = present(value.cells.get(name))
    return value


def _unpacked(value):
    """The value with the fields of each packed sequence as a tuple."""
    if isinstance(value, Instance):
        return tuple(value.cells[name] for name in PackedSequence._fields)
    return tuple(map(_unpacked, value)) if type(value) is tuple else value


def call_of(name: str, sample) -> ModuleCall:
    constructor, forward = sample.constructor_input, sample.forward_input
    settings = mapped((constructor.args, constructor.kwargs), _as_float32)
    return with_state(ModuleCall(name, (settings, *forward.args), forward.kwargs))


def _as_float32(_, leaf):
    """Torch's own tests convert each module that they build, and its buffers with it."""
    return leaf.float() if torch.is_tensor(leaf) and leaf.is_floating_point() else leaf


def with_state(call: ModuleCall) -> ModuleCall:
    """The layers in a stack are left out, since the rules keep one for all."""
    try:
        names = call.build().state_dict(keep_vars=True)
    except Exception:
        names = ()
    return replace(call, state=tuple(name for name in names if "layers." not in name))


def rebuilt(call: ModuleCall, prover: Prover) -> Iterator[ModuleCall]:
    """A call with one number of its constructor changed."""
    numbers = [(path, leaf) for path, leaf in leaves(call.args[0]) if type(leaf) is int]
    if numbers:
        path, old = prover.random.choice(numbers)
        yield with_state(call.with_arguments(replaced(call.arguments, (0, 0, *path), old + 1)))


def check(name: str, infos: list, prover: Prover) -> None:
    def some(items: list, count: int) -> list:
        return prover.random.sample(items, min(count, len(items)))

    options = {"device": "cpu", "dtype": torch.float32, "requires_grad": False, "training": True}
    samples = [sample for info in infos for sample in info.module_inputs_func(info, **options) if sample.forward_input]
    valid = [call for sample in samples if prover.valid(call := call_of(name, sample))]
    padded = [call for call in valid if not any(isinstance(arg, PackedSequence) for arg in call.args)]
    for call in some(padded, SAMPLES_MUTATED):
        for _ in range(ROUNDS_OF_MUTATION):
            prover.mutate(call)
            for changed in rebuilt(call, prover):
                prover.changed(changed)


def family_of(name: str) -> str:
    """The file that holds the rule which a module's `forward` is, or hands its arguments to."""
    registry = load_registry()
    for cls in registry.ancestry(name):
        for rule in registry.rules.get(f"{cls}.forward", ()):
            target = inspect.getclosurevars(rule.function).nonlocals.get("target")
            function = registry.rules[target][0].function if target else rule.function
            return function.__module__.removeprefix("operator_specs.")
    return "no rule"


def jobs() -> list[Job]:
    names = {f"torch.{info.name}": [] for info in module_db}
    for info in module_db:
        names[f"torch.{info.name}"].append(info)
    return [Job(name[6:], family_of(name), partial(check, name, infos)) for name, infos in names.items()]


if __name__ == "__main__":
    main(jobs(), __doc__)
