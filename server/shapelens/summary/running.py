"""Running a scenario, for results that can be printed and stored without the engine."""

from __future__ import annotations

import gc
from dataclasses import asdict
from functools import partial

from shape_engine.results import Report, Scenario, Span
from shape_engine.sources.stamps import stamp
from shapelens.cli.analysis import Analyser, announce_broken_plugins, place_of, registry
from shapelens.cli.files import display_path
from shapelens.fingerprint import loaded_files, plugin_packages
from shapelens.project import Projects
from shapelens.source import Source, Sources, read_source
from shapelens.summary.data import Encoder, Json


def summarise(path: str, scenario: Scenario, projects: Projects) -> tuple[Json, dict[str, str] | None]:
    """The result, and the stamp of every path that it rests on. None if it should not be kept."""
    own_stamp, source = stamp(path), read_source(path)
    announce_broken_plugins()
    analyser, encoder = Analyser(projects), Encoder(partial(_place, source))
    with analyser.opened(source) as workspace:
        summary = workspace.summary(path, scenario)
        read = {*summary.dependencies, *loaded_files(plugin_packages())}
        stamps = {other: workspace.stamp(other) for other in read} | {path: own_stamp}
        gc.freeze()  # The libraries' trees would otherwise be collected at exit, which takes a tenth of the time.
    outcome = analyser.outcome(source, Report(diagnostics=summary.diagnostics, syntax_errors=summary.syntax_errors))
    result = {
        "calls": list(map(encoder.call, summary.calls)),
        "gaps": list(map(encoder.remark, summary.gaps)),
        "refusal": summary.refusal and asdict(summary.refusal),
        "outcome": outcome.as_data(),
    }
    may_recur = summary.is_repeatable and not registry().problems and stamp(path) == own_stamp
    return result, stamps if may_recur else None


def _place(source: Source, span: Span) -> Json:
    if span.path != source.path:
        return {"path": display_path(span.path), "line": span.line}
    own = place_of(span, Sources([source])).as_json()
    return {key: own[key] for key in ("path", "cell", "line") if key in own}
