"""Running a program from its first line."""

from __future__ import annotations

import logging
from dataclasses import dataclass, field

from shape_engine.cancel import CancelToken
from shape_engine.evaluate.python import PYTHON
from shape_engine.machine import budgets
from shape_engine.machine.state import Frame, PathEnds, Run
from shape_engine.places import Place, Reason
from shape_engine.rules import Registry
from shape_engine.scenario.policy import ScenarioPolicy
from shape_engine.scenario.recorder import Recorder
from shape_engine.sources.loader import Loader
from shape_engine.sources.module import Module

_LOG = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class Trace:
    module: Module
    recorder: Recorder = field(default_factory=Recorder)
    gaps: list[Reason] = field(default_factory=list)
    """The parts of the program that were not followed."""
    is_repeatable: bool = True


def run_program(registry: Registry, loader: Loader, module: Module, cancel: CancelToken) -> Trace:
    """Never raises but to cancel: a limit or an internal error leaves what was seen until then."""
    trace = Trace(module)
    run = Run(PYTHON, ScenarioPolicy(), trace.recorder, registry, loader, module, cancel)
    run.step_limit = 0
    for statement in module.source.tree.body:
        place, facts = Place(module, statement), run.facts
        try:
            Frame(run, run.scope_of(module), statement).execute([statement])
        except PathEnds:
            run.facts = facts
            trace.gaps.append(Reason("this statement seems not to run to its end", place))
        except budgets.LimitReached as limit:
            trace.gaps.append(Reason(f"the analysis stopped here, at its limit of {limit}", place))
            trace.is_repeatable = False
            break
        except (RecursionError, MemoryError):
            trace.gaps.append(Reason("the analysis stopped here, at its limit on the depth of the stack", place))
            break
        except Exception as error:
            _LOG.exception("Internal error in a scenario at %s:%d", module.path, statement.lineno)
            trace.gaps.append(Reason(f"shapelens failed here: {type(error).__name__}: {error}", place))
            break
    trace.gaps += [Reason(f"the analysis reached its limit of {limit}") for limit in sorted(trace.recorder.limits)]
    return trace
