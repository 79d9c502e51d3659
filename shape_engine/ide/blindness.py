"""Where a program lost its data or its model, and what the user can do about it."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from shape_engine.machine.joins import DISAGREEMENT
from shape_engine.machine.state import ERROR
from shape_engine.objects.loops import VARIATION
from shape_engine.places import Reason, span_of
from shape_engine.results import Remark
from shape_engine.scenario.bindings import Site
from shape_engine.symbolic import Variadic, sizes_of
from shape_engine.values import Opaque, Tensor, Value, is_lost

_OF_DATA = frozenset(("backward", "detach", "view", "reshape", "unsqueeze", "squeeze", "permute", "argmax", "float"))
_OF_EITHER = frozenset(("to", "cuda"))
_OF_MODELS = frozenset(("parameters", "train", "eval", "state_dict", "load_state_dict"))
_NO_LOSSES = (ERROR, DISAGREEMENT, VARIATION)
_EXAMPLE = "[B, 3, 32, 32]"


def is_model(value: Value) -> bool:
    return isinstance(value, Opaque) and not _OF_MODELS.isdisjoint(value.children)


def is_data(value: Value) -> bool:
    """Whether the program uses an unknown value as a tensor."""
    if not isinstance(value, Opaque) or value.type not in (None, "tensor") or is_model(value):
        return False
    return value.tensor is not None or not (_OF_DATA | _OF_EITHER).isdisjoint(value.children)


def why_lost(site: Site) -> Reason | None:
    """None if the place always had a tensor of known rank, or never data or a model."""
    for sight in site.sights.values():
        value = sight.value
        if isinstance(value, Opaque) and (is_data(value) or is_model(value)):
            sizes = sizes_of(sight.facts.shape(value.tensor.shape)) if value.tensor else None
            if sizes is None or any(map(is_lost, sizes)):
                return value.reason
        if isinstance(value, Tensor):
            row = next((dim for dim in sight.facts.shape(value.shape) if isinstance(dim, Variadic)), None)
            if row is not None:
                return row.reason
    return None


def first_loss(sites: Iterable[Site], reason: Reason | None = None) -> tuple[Site, Reason] | None:
    """The first variable that got a lost value, of those with this reason if one is given."""
    bound = (site for site in sites if site.kind == "binding" and isinstance(site.node, ast.Name))
    lost = ((site, why) for site in bound if (why := why_lost(site)) and why.text not in _NO_LOSSES)
    return next(((site, why) for site, why in lost if reason in (None, why)), None)


def described(site: Site, reason: Reason, where: str) -> Remark:
    name, why = getattr(site.node, "id", "x"), reason.text.partition(". ")[0]
    if any(is_model(sight.value) for sight in site.sights.values()):
        text = f"The model `{name}` is lost {where}: {why}. To supply the shape of its result, end the line"
        advice = "that calls it with a comment such as `# shape: [B, 10]`"
    else:
        text = f"`{name}` is lost {where}: {why}. To supply its shape, end line {site.node.lineno}"
        advice = f"with a comment such as `# {name}: {_EXAMPLE}`"
    return Remark(f"{text} {advice}", reason.place and span_of(reason.place))
