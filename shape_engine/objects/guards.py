"""Assertions, and `if ...: raise`. What they test holds from then on."""

from __future__ import annotations

import ast
import re

from shape_engine.machine.state import Frame, PathEnds
from shape_engine.symbolic import Truth

_ABOUT_SHAPES = re.compile(r"\.(shape|ndim|size\(|dim\()| % ")


def demand(frame: Frame, source: ast.expr, test: Truth) -> None:
    run = frame.run
    outcome = run.facts.decide(test)
    if outcome is None:
        run.observer.requirement(test)
        run.facts.assume(test)
    elif not outcome:
        text = " ".join(frame.module.source.segment(source).split())
        is_about_shapes = _ABOUT_SHAPES.search(text) is not None
        if is_about_shapes and not run.path:
            frame.node = source
            frame.fail("size-mismatch", "this call never gets past the check `{}`", text)
        # The code after a check that always fails still gets its hints, unless it is one branch of several.
        if run.path or not (frame.watched or is_about_shapes):
            raise PathEnds
        frame.go_on_unchecked()
