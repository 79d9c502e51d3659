"""How often a unit is run, and which of its findings are believed."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from shape_engine.codes import SEVERITIES
from shape_engine.infer.comments import ranks_of_inputs
from shape_engine.infer.inputs import Lessons
from shape_engine.infer.units import Unit
from shape_engine.infer.views import Runner, View
from shape_engine.machine.findings import Finding
from shape_engine.symbolic import Shape, Variadic, sizes_of, variadic_index
from shape_engine.symbolic.evaluation import holds_by_default
from shape_engine.values import Opaque, Tensor

_DOUBTS = ("default-size-mismatch", "coincidental-size", "tied-axes")


def is_error(finding: Finding) -> bool:
    return SEVERITIES.get(finding.message.code, "error") == "error"


def analyse(runner: Runner, unit: Unit, reached: Collection[object], callers_are_documented: bool) -> View:
    """`reached` holds the operations that callers ran. Their shapes may rest on documentation alone."""
    view = _checked(runner, unit, reached, callers_are_documented)
    view.log.findings = [finding for finding in view.log.findings if not _is_far_fetched(finding)]
    return view


def _is_far_fetched(finding: Finding) -> bool:
    """A doubt, or a failure in another file, on a branch that the defaults skip."""
    is_abroad = finding.stack[0].module.path != finding.stack[-1].module.path
    return (is_abroad or finding.message.code in _DOUBTS) and any(
        holds_by_default(test) is False for test in finding.path
    )


def _checked(runner: Runner, unit: Unit, reached: Collection[object], callers_are_documented: bool) -> View:
    view = _converged(runner, unit, lessons := Lessons())
    if all(map(_is_far_fetched, view.log.findings)):
        return view
    if view.used_documentation:
        view = _without_stale_documentation(runner, unit, view, lessons)
    if view.used_callers and view.log.findings:
        alone = _places(_converged(runner, unit, Lessons(documentation="nothing"), trusts_callers=False))
        findings = []
        for finding in view.log.findings:
            # The callers' shapes say nothing about a branch that none of them takes.
            if finding.stack[0].node in alone:
                findings.append(finding)
            elif not finding.path or finding.stack[0].node in reached:
                findings.append(_softened(finding) if callers_are_documented else finding)
        view.log.findings = findings
    return view


def _converged(runner: Runner, unit: Unit, lessons: Lessons, trusts_callers: bool = True) -> View:
    """Run the unit, and again if that showed what its inputs are, so that line 1 gains from line 9."""
    view = runner.view(unit, lessons, trusts_callers)
    for _ in range(2):
        if unit.node is None or view.crash or view.log.limits or not _learn(view, lessons):
            break
        view = runner.view(unit, lessons, trusts_callers)
    view.used_documentation |= bool(lessons.commented)
    return view


def _input_shapes(view: View) -> dict[str, Shape]:
    tensors = {name: value.tensor if isinstance(value, Opaque) else None for name, value in view.arguments.items()}
    return {name: view.facts.shape(tensor.shape) for name, tensor in tensors.items() if tensor is not None}


def _learn(view: View, lessons: Lessons) -> bool:
    """Add to the lessons, and say whether another pass would gain from them."""
    is_new = False
    shapes = _input_shapes(view)
    for name, value in view.arguments.items():
        if not isinstance(value, Opaque):
            continue
        if value.tensor is not None:
            is_new |= value.type is None and value.place in view.log.blurred
            lessons.tensors.add(name)
            if sizes_of(value.tensor.shape) is None and sizes_of(shapes[name]) is not None:
                is_new |= (
                    value.place in view.log.blurred
                    or _was_opened_in_steps(value.tensor)
                    or _has_open_binding(view, value)
                )
                lessons.ranks[name] = len(shapes[name])
        elif value.symbol is not None and value.type is None and name not in lessons.numbers:
            is_new |= value.place in view.log.blurred and not view.unit.is_constructor
            lessons.numbers.add(name)
    is_new |= _learn_from_fallbacks(view, shapes, lessons)
    if not is_new and lessons.documentation != "nothing" and any(sizes_of(s) is None for s in shapes.values()):
        stated = ranks_of_inputs(view, shapes)
        lessons.ranks |= stated
        lessons.commented |= set(stated)
        is_new = bool(stated)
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


def _has_open_binding(view: View, because_of: Opaque) -> bool:
    tensors = ((s.value, s.facts) for s in view.log.sightings if s.kind == "binding" and isinstance(s.value, Tensor))
    dims = (dim for x, facts in tensors for dim in view.facts.shape(facts.shape(x.shape)))
    return any(isinstance(dim, Variadic) and dim.reason and dim.reason.place == because_of.place for dim in dims)


def _places(view: View) -> set[object]:
    return {finding.stack[0].node for finding in view.log.findings}


def _without_stale_documentation(runner: Runner, unit: Unit, view: View, lessons: Lessons) -> View:
    """Documentation and conventions yield to the code, and never cause an error."""
    bare = _converged(runner, unit, Lessons(documentation="nothing"))
    certain, forced = _places(bare), _input_shapes(bare)
    if _places(view) <= certain:
        return view
    stated = {name: value.tensor for name, value in view.arguments.items() if isinstance(value, Opaque)}
    if any(_contradicts(shape, tensor.shape) for name, shape in forced.items() if (tensor := stated.get(name))):
        return bare
    for name in sorted(lessons.documented)[:2]:
        rank = len(_input_shapes(view).get(name, ()))
        for other in (rank - 1, rank + 1) if rank > 1 else ():
            if _places(_converged(runner, unit, Lessons(ranks={name: other}))) <= certain:
                return bare
    by_rank = _converged(runner, unit, Lessons(documentation="ranks"))
    if not _places(view) <= _places(by_rank):
        view = by_rank
    findings = view.log.findings
    view.log.findings = [finding if finding.stack[0].node in certain else _softened(finding) for finding in findings]
    return view


def _contradicts(forced: Shape, stated: Shape) -> bool:
    if variadic_index(stated) is not None:
        return False
    index = variadic_index(forced)
    if index is None:
        pairs = list(zip(forced, stated, strict=False))
    else:
        pairs = [*zip(forced[:index], stated, strict=False), *zip(forced[:index:-1], stated[::-1], strict=False)]
    fits = len(forced) == len(stated) if index is None else len(forced) - 1 <= len(stated)
    return not fits or any(isinstance(a, int) and isinstance(b, int) and a != b for a, b in pairs)


def _softened(finding: Finding) -> Finding:
    if not is_error(finding):
        return finding
    template = finding.message.template + ", given inputs of the documented or usual rank"
    return replace(finding, message=replace(finding.message, code="default-size-mismatch", template=template))
