"""The plain values that the engine returns.

Lines count from 1. Columns count from 0, in Unicode code points, and an end column is exclusive.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal

UNASKED_STEPS = 120_000
"""For a program that the editor or `check` runs."""

Severity = Literal["error", "warning", "information"]
Sizes = Literal["auto", "names", "numbers"]
HintKind = Literal["binding", "parameter", "return", "layer"]


@dataclass(frozen=True, order=True, slots=True)
class Span:
    path: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, slots=True)
class Part:
    """A run of a label's text. A size's name has the place that defines it as its target."""

    text: str
    target: Span | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """A value as the user reads it: `Tensor[B, T, C]`, `ndarray[N, 3]`, `(Tensor[B], None)`."""

    parts: tuple[Part, ...]
    axes: tuple[str, ...] | None = None
    """The text of each axis, when the value is one tensor or array. `?` is a size and `...` any number of axes."""
    dtype: str | None = None
    device: str | None = None
    complete: bool = False
    """The rank and every size are known."""

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts)


@dataclass(frozen=True, slots=True)
class Hint:
    """A label to show at the end of `span`: a bound name, a parameter, a returned expression, or a layer."""

    span: Span
    kind: HintKind
    name: str
    label: Label
    unchanged: bool = False
    """The name had this shape before the assignment, or the layer keeps its input's."""
    general: str | None = None
    """If a program gave the label its sizes: how it reads without them. Empty if there would be no hint."""


@dataclass(frozen=True, slots=True)
class Remark:
    """A sentence about a place."""

    message: str
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    name: str | None
    label: Label
    sizes: tuple[Remark, ...] = ()
    """Where each size comes from: `n_embd = 768 by default`."""
    unknown: Remark | None = None
    """Why the shape is not complete, at the line to fix."""
    requirements: tuple[str, ...] = ()
    """What a function needs of its sizes: `n_embd % n_head == 0`."""
    layers: tuple[tuple[str, str], ...] = ()
    """For a chain of layers, each layer with the shape after it."""
    notes: tuple[str, ...] = ()
    built: Span | None = None
    """For a layer, the call that builds it."""
    calls: tuple[str, ...] = ()
    """For a layer, a sentence on each different input and output."""


@dataclass(frozen=True, slots=True)
class Replacement:
    """A certain fix: put `text` in place of `span`, which is one whole expression or the shape in a comment."""

    title: str
    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    span: Span
    code: str
    severity: Severity
    message: str
    related: tuple[Remark, ...] = ()
    fix: Replacement | None = None


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter that is used as a tensor."""

    name: str
    span: Span
    label: Label
    declared: bool
    """Its annotation already gives a shape."""


@dataclass(frozen=True, slots=True)
class Signature:
    """The shapes that were inferred for one function. `span` covers its name."""

    name: str
    span: Span
    parameters: tuple[Parameter, ...]
    returns: Label | None
    returns_declared: bool


@dataclass(frozen=True, slots=True)
class Report:
    """All that is known about one version of one file.

    Limits that were reached and internal errors are diagnostics, with the codes `limit-reached` and `internal-error`.
    """

    hints: tuple[Hint, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    signatures: tuple[Signature, ...] = ()
    syntax_errors: tuple[Remark, ...] = ()
    missing_rules: tuple[Remark, ...] = ()
    """Each call of a library operator that has no rule. The message is the operator's dotted name."""
    unhinted: int = 0
    """How many variables hold a tensor of which so little is known that they have no hint."""
    blind: Remark | None = None
    """The first call at which the file's program lost its data or its model."""


Axes = tuple[int | str, ...]
"""A shape. A size is a number, a formula in the names of the input's sizes, or `?`; `...` is any number of axes."""


@dataclass(frozen=True, slots=True)
class Count:
    known: int | str = 0
    """A number, or a formula in the names of the input's sizes."""
    lost: Remark | None = None
    """If set, `known` is only the part that could be counted, and this says where the rest was lost."""


@dataclass(frozen=True, slots=True)
class Layer:
    """One call of a layer. Its counts include those of the layers inside it."""

    id: int
    name: str
    """As `named_modules()` gives it. A layer that is no part of the model has its class's name in angle brackets."""
    kind: str
    span: Span
    """Where the layer is built."""
    inputs: tuple[Axes, ...]
    outputs: tuple[Axes | None, ...]
    """Each tensor in the result. None stands for a part that is not known."""
    parameters: Count
    trainable: Count
    flops: Count
    activations: Count
    """The bytes that are kept for the backward pass."""
    layers: tuple[Layer, ...] = ()
    definition: Span | None = None
    """The name of its class, if that has source."""


@dataclass(frozen=True, slots=True)
class Model:
    """A class of a file whose instances are models or layers."""

    name: str
    span: Span
    parameters: Count | None = None
    """When it is built with no arguments. None if it needs some."""
    parts: tuple[tuple[Span, Count], ...] = ()
    """The parameters of each layer in it, by the call that builds the layer."""
    needs: tuple[str, ...] = ()
    """The arguments of its constructor that have no default."""
    inputs: tuple[Span, ...] = ()
    """The same of `forward`."""


@dataclass(frozen=True, slots=True)
class Operation:
    """A step between layers, such as the sum that ends a skip connection. Or `input` or `output`, in no layer."""

    id: int
    name: str
    layer: int | None
    span: Span


@dataclass(frozen=True, slots=True)
class Edge:
    """A tensor that depends on the model's input, on its way between two layers or operations."""

    source: int
    target: int
    shape: Axes


@dataclass(frozen=True, slots=True)
class ModelCall:
    model: Layer
    span: Span
    method: str | None
    """The method that the program called, if it did not call the model itself."""
    weights: Count
    """In bytes, with the buffers."""
    gradients: Count
    optimizer: Count
    """Adam's two moments."""
    operations: tuple[Operation, ...] = ()
    edges: tuple[Edge, ...] = ()


@dataclass(frozen=True, slots=True)
class Input:
    shape: Axes
    """Numbers and names."""
    dtype: str = "float32"
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Scenario:
    """What to run. With no target, the file as a program."""

    target: str | None = None
    """The name in the file of a class, a function that builds a model, or a model."""
    arguments: tuple[tuple[str, str], ...] = ()
    """For the target: each name with a Python expression."""
    inputs: tuple[Input, ...] = ()
    argv: tuple[str, ...] = ()
    dtype: str | None = None
    """Memory is counted as if every floating-point tensor had this type."""
    seconds: float = 14
    """The processor time after which the run stops, and gives what it has seen."""
    steps: int | None = None
    """The same in steps, which are alike on every machine. If it is set, the time does not count."""


@dataclass(frozen=True, slots=True)
class Program:
    """A scenario with its file."""

    path: str
    scenario: Scenario = Scenario()
    name: str = ""
    """The one that the project's configuration gives it."""

    @property
    def title(self) -> str:
        return self.name or self.scenario.target or os.path.basename(self.path)


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a scenario cannot be run as it was asked for."""

    message: str
    missing_argument: str | None = None
    missing_input: str | None = None


@dataclass(frozen=True, slots=True)
class Summary:
    """What happens when a program runs."""

    calls: tuple[ModelCall, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    gaps: tuple[Remark, ...] = ()
    """The parts of the program that were not followed, and the limits that were reached."""
    syntax_errors: tuple[Remark, ...] = ()
    refusal: Refusal | None = None
    dependencies: frozenset[str] = frozenset()
    """The files and folders that were read, or looked for."""
    is_repeatable: bool = True
    """False if the run was cut short by the clock, or by an internal error."""
