"""The model classes of a file, each built with its default arguments."""

from __future__ import annotations

import ast
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from shape_engine.cancel import CancelToken
from shape_engine.evaluate.python import PYTHON
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.objects import classes
from shape_engine.places import span_of
from shape_engine.results import Count, Model, Remark, Scenario
from shape_engine.rules import Registry
from shape_engine.scenario import targets
from shape_engine.scenario.census import Census
from shape_engine.scenario.policy import ScenarioPolicy
from shape_engine.scenario.recorder import Recorder
from shape_engine.scenario.tally import Tally
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.values import ClassValue, Instance, Scope

STEPS = 100_000
"""For all the classes of a file."""
_FAILURES = (PathEnds, budgets.LimitReached, RecursionError)
_LOG = logging.getLogger(__name__)


def models_of(
    registry: Registry, make_loader: Callable[[Module], Loader], module: Module, cancel: CancelToken
) -> tuple[tuple[Model, ...], set[str]]:
    """Also the files that were read."""
    loader, recorder = make_loader(targets.driver_for(module.path)), Recorder()
    module = loader.load(module.path) or module
    run = Run(PYTHON, ScenarioPolicy(recorder, Scenario(steps=STEPS)), recorder, registry, loader, loader.main, cancel)
    run.step_limit = 0
    found: list[tuple[Frame, ClassValue, Model]] = []
    built: dict[ClassValue, Model] = {}
    try:
        for node in (each for each in module.source.tree.body if isinstance(each, ast.ClassDef) and each.bases):
            frame = Frame(run, Scope(module, run.scope_of(module)), node)
            with suppress(*_FAILURES):
                cls = run.evaluator.global_of(frame, module, node.name)
                if isinstance(cls, ClassValue) and cls.node is node and classes.is_module_class(frame, cls):
                    found.append((frame, cls, _described(frame, cls)))
        for frame, cls, model in reversed(found):  # The whole model tends to come after its parts.
            facts = run.facts
            with suppress(*_FAILURES):
                built[cls] = model if model.needs else _built(frame, cls, model)
            run.facts = facts
    except Exception:
        _LOG.exception("Internal error in building the models of %s", module.path)
    return tuple(built.get(cls, model) for _, cls, model in found), loader.dependencies


def _described(frame: Frame, cls: ClassValue) -> Model:
    needs = tuple(getattr(place.node, "arg", "") for place in targets.required_by(frame, cls, "__init__"))
    inputs = targets.required_by(frame, cls, frame.run.registry.conventions.entry_points[0])
    return Model(cls.node.name, span_of(frame.place), needs=needs, inputs=tuple(map(span_of, inputs)))


def _built(frame: Frame, cls: ClassValue, model: Model) -> Model:
    instance = frame.call(cls, (), {})
    if not isinstance(instance, Instance):
        return model
    census = Census(frame, instance)
    own = (layer for layer in census.names if layer.place and layer.place.module is frame.module)
    parts = {(span_of(layer.place), _count(census.parameters(layer))): None for layer in own if layer.place}
    return replace(model, parameters=_count(census.parameters(instance)), parts=tuple(parts))


def _count(tally: Tally) -> Count:
    if not isinstance(tally.known, int):
        return Count(0, Remark("a size is not known"))
    return Count(int(tally.known), Remark(tally.lost.text) if tally.lost else None)
