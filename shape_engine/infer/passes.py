"""Running a function again, so that line 1 gains from what line 9 shows about its inputs."""

from __future__ import annotations

from shape_engine.guesses import Guess
from shape_engine.infer.comments import ranks_of_inputs
from shape_engine.infer.inputs import Lessons
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View
from shape_engine.places import Place
from shape_engine.symbolic import Shape, Variadic, sizes_of
from shape_engine.values import Opaque, Tensor, basis_of

MAX_PASSES = 3


def converged(runner: Runner, unit: Unit, lessons: Lessons, trusted: int) -> View:
    view = runner.view(unit, lessons, trusted)
    for _ in range(MAX_PASSES - 1):
        if unit.node is None or view.crash or view.log.limits or not _learn(view, lessons):
            break
        earlier, view = view.facts.ledger.made | view.guesses, runner.view(unit, lessons, trusted)
        view.guesses |= earlier
    return view


def input_shapes(view: View) -> dict[str, Shape]:
    tensors = {name: value.tensor if isinstance(value, Opaque) else None for name, value in view.arguments.items()}
    return {name: view.facts.shape(tensor.shape) for name, tensor in tensors.items() if tensor is not None}


def _learn(view: View, lessons: Lessons) -> bool:
    """Add to the lessons, and say whether another pass would gain from them."""
    is_new = False
    shapes, wanted = input_shapes(view), view.log.blurred | _causes_of_open_bindings(view)
    for name, value in view.arguments.items():
        if not isinstance(value, Opaque):
            continue
        if value.tensor is not None:
            is_new |= value.type is None and value.place in view.log.blurred
            lessons.tensors[name] = value.tensor.kind
            if sizes_of(value.tensor.shape) is None and sizes_of(shapes[name]) is not None:
                is_new |= value.place in wanted or _was_opened_in_steps(value.tensor)
                lessons.ranks[name], lessons.bases[name] = len(shapes[name]), basis_of(view.facts, (value,))
        elif value.symbol is not None and value.type is None and name not in lessons.numbers:
            is_new |= value.place in view.log.blurred and not view.unit.is_constructor
            lessons.numbers.add(name)
    is_new |= _learn_from_fallbacks(view, shapes, lessons)
    stated = ranks_of_inputs(view, shapes) if not is_new and None in map(sizes_of, shapes.values()) else {}
    if stated and view.facts.ledger.guess(Guess.DOCUMENTED):
        lessons.ranks |= stated
        lessons.bases |= dict.fromkeys(stated, Guess.DOCUMENTED.bit)
        return True
    return is_new


def _learn_from_fallbacks(view: View, shapes: dict[str, Shape], lessons: Lessons) -> bool:
    """`if a is None: a = f(b)` gives `a` the rank that it would have had. If not, the documentation of `b` is wrong."""
    for sighting in view.log.sightings if lessons.documented else ():
        name, value = getattr(sighting.node, "id", ""), sighting.value
        given = view.arguments.get(name)
        if sighting.kind == "binding" and name in shapes and isinstance(value, Tensor) and isinstance(given, Opaque):
            made, stated = sizes_of(sighting.facts.shape(value.shape)), sizes_of(shapes[name])
            if made and stated and len(made) != len(stated) and sighting.facts.decide(given.is_none()):
                for other in sorted(lessons.documented - lessons.ranks.keys() - {name}):
                    if shapes.get(other) == made:
                        lessons.ranks[other] = len(shapes[other]) + len(stated) - len(made)
                        return True
    return False


def _was_opened_in_steps(tensor: Tensor) -> bool:
    """Whether single axes were used before the rank was known. Two branches may then have named one axis twice."""
    return any(isinstance(key, tuple) for dim in tensor.shape if isinstance(dim, Variadic) for key in dim.splits)


def _causes_of_open_bindings(view: View) -> set[Place | None]:
    tensors = ((s.value, s.facts) for s in view.log.sightings if s.kind == "binding" and isinstance(s.value, Tensor))
    dims = (dim for x, facts in tensors for dim in view.facts.shape(facts.shape(x.shape)))
    return {dim.reason.place for dim in dims if isinstance(dim, Variadic) and dim.reason}
