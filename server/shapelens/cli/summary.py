"""`shapelens summary`."""

from __future__ import annotations

import json
import os
from argparse import Namespace

from shape_engine.results import Report
from shape_engine.workspace import Workspace
from shapelens.cli.analysis import Analyser, registry
from shapelens.cli.formats import as_json
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain
from shapelens.source import Sources, Unreadable, read_source
from shapelens.summary.data import call_data, remark_data


def run(arguments: Namespace) -> int:
    try:
        source = read_source(os.path.abspath(arguments.file))
    except Unreadable as error:
        complain(f"{arguments.file}: {error}")
        return FAILED
    analyser, sources = Analyser(), Sources([source])
    paths = analyser.projects.of(source.path).paths
    workspace = Workspace(registry(), paths.search, paths.stubs, paths.packages)
    workspace.set_text(source.path, source.lines.text)
    summary = workspace.summary(source.path)
    outcome = analyser.outcome(source, Report(diagnostics=summary.diagnostics, syntax_errors=summary.syntax_errors))
    data = {
        "calls": [call_data(call, sources) for call in summary.calls],
        **json.loads(as_json(outcome.problems, ())),
        "gaps": [remark_data(gap, sources) for gap in summary.gaps],
    }
    print(json.dumps(data))
    if outcome.failure:
        complain(outcome.failure)
        return FAILED
    return FINDINGS if data["diagnostics"] else CLEAN
