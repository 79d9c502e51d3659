"""Running a program from its first line, or one of its models."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

from shape_engine.cancel import CancelToken
from shape_engine.evaluate.python import PYTHON
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.places import Place, Reason
from shape_engine.results import Refusal, Scenario
from shape_engine.rules import Registry
from shape_engine.scenario import targets
from shape_engine.scenario.bindings import Glance, Watcher
from shape_engine.scenario.policy import ScenarioPolicy
from shape_engine.scenario.refusal import Refused
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module
from shape_engine.values import DType, ListValue

_LOG = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class Trace:
    module: Module
    floats: DType | None
    recorder: Watcher
    gaps: list[Reason] = field(default_factory=list)
    """The parts of the program that were not followed."""
    refusal: Refusal | None = None
    is_repeatable: bool = True
    stop: tuple[str, Reason] | None = None
    """If the run ended early: the code of the diagnostic that says so, and why."""
    dependencies: set[str] = field(default_factory=set)


def run_scenario(
    registry: Registry,
    make_loader: Callable[[Module], Loader],
    module: Module,
    scenario: Scenario,
    cancel: CancelToken,
    watched: Collection[str] = (),
    glance: tuple[str, int] | None = None,
) -> Trace:
    """Never raises but to cancel: a limit or an internal error leaves what was seen until then.

    The values in the files that are `watched` are kept. With `glance`, only those near one line of a file.
    """
    loader = make_loader(targets.driver_for(module.path) if scenario.target else module)
    module = (scenario.target and loader.load(module.path)) or module
    floats = DType(scenario.dtype) if scenario.dtype else None
    watcher = Glance(*glance) if glance else Watcher(floats, watched)
    trace = Trace(module, floats, watcher, dependencies=loader.dependencies)
    run = Run(PYTHON, ScenarioPolicy(trace.recorder, scenario), trace.recorder, registry, loader, loader.main, cancel)
    run.step_limit = 0
    run.natives["sys.argv"] = ListValue((module.path, *scenario.argv))
    if scenario.target:
        _attempt(trace, run, None, partial(targets.run_target, run, module, scenario))
    for statement in loader.main.source.tree.body:
        frame = Frame(run, run.scope_of(module), statement)
        frame.watched = module.path in watched
        if not _attempt(trace, run, frame.place, partial(frame.execute, [statement])):
            break
    trace.gaps += trace.recorder.gaps
    trace.gaps += [Reason(f"the analysis reached its limit of {limit}") for limit in sorted(trace.recorder.limits)]
    return trace


def _attempt(trace: Trace, run: Run, place: Place | None, action: Callable[[], object]) -> bool:
    """Whether to go on."""
    facts, code = run.facts, "limit-reached"
    try:
        action()
        return True
    except PathEnds:
        run.facts = facts
        trace.gaps.append(Reason("this code seems not to run to its end", place))
        return True
    except Refused as refused:
        trace.refusal = refused.refusal
    except budgets.LimitReached as limit:
        trace.gaps.append(Reason(f"the analysis stopped here, at its limit of {limit}", place))
        trace.is_repeatable = not str(limit).endswith("seconds")
    except (RecursionError, MemoryError):
        trace.gaps.append(Reason("the analysis stopped here, at its limit on the depth of the stack", place))
    except Exception as error:
        _LOG.exception("Internal error in a scenario of %s", trace.module.path)
        trace.gaps.append(Reason(f"shapelens failed here: {type(error).__name__}: {error}", place))
        trace.is_repeatable, code = False, "internal-error"
    if trace.refusal is None:
        trace.stop = code, trace.gaps[-1]
    return False
