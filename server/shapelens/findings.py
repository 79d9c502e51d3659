"""From the engine's report to the problems that a user asked to see."""

from __future__ import annotations

import traceback
from dataclasses import replace
from pathlib import Path

from shape_engine.results import Diagnostic, Report
from shapelens.config import Config
from shapelens.source import Source
from shapelens.suppression import UNUSED, suppress


def findings(source: Source, report: Report, config: Config, report_unused: bool = False) -> list[Diagnostic]:
    """The diagnostics that are not suppressed, in order, each with its configured severity."""
    # Code that does not parse is not analysed, so a comment in it may be needed although it hides nothing.
    report_unused = (report_unused or UNUSED in config.severity) and not report.syntax_errors
    shown = []
    for diagnostic in suppress(source, report.diagnostics, report_unused):
        level = config.severity.get(diagnostic.code, diagnostic.severity)
        if level != "off":
            shown.append(replace(diagnostic, severity=level, message=source.reword(diagnostic.message)))
    return sorted(shown, key=lambda diagnostic: (diagnostic.span, diagnostic.code, diagnostic.message))


def describe_crash(error: BaseException) -> str:
    """One line that is enough for a bug report."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" ({Path(frames[-1].filename).name}:{frames[-1].lineno})" if frames else ""
    return f"internal error in shapelens: {type(error).__name__}: {error}{place}"


def known_shapes(report: Report) -> tuple[int, int]:
    """How many of the tensors in a file have a complete shape, and how many there are."""
    tensors = [hint.label for hint in report.hints if hint.label.axes is not None]
    return sum(label.complete for label in tensors), len(tensors) + report.unhinted
