"""`shapelens ops`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import defaultdict
from fnmatch import fnmatchcase

from shapelens.cli.analysis import announce_broken_plugins, registry
from shapelens.cli.check import Options, analyse_paths, announce_gaps
from shapelens.cli.outcome import Place
from shapelens.cli.status import CLEAN, FAILED, FINDINGS, complain, count, printable


def run(arguments: Namespace) -> int:
    pattern = arguments.pattern or ""
    return _missing(arguments.missing, pattern) if arguments.missing else _covered(pattern)


def _matches(name: str, pattern: str) -> bool:
    name, pattern = name.lower(), pattern.lower()
    return pattern in name or fnmatchcase(name, pattern) or fnmatchcase(name, f"*.{pattern}")


def _covered(pattern: str) -> int:
    announce_broken_plugins()
    names = sorted(name for name in registry().names() if _matches(name, pattern))
    sys.stdout.writelines(f"{name}\n" for name in names)
    if not names:
        complain(f"no operator with a rule matches {pattern!r}", "warning")
    return CLEAN if names else FINDINGS


def _missing(paths: list[str], pattern: str) -> int:
    outcomes, failures = analyse_paths(paths, Options())
    calls: defaultdict[str, dict[Place, None]] = defaultdict(dict)
    for outcome in outcomes:
        announce_gaps(outcome.problems)
        for name, place in outcome.missing_rules:
            if _matches(name, pattern):
                calls[name][place] = None
    width = max(map(len, calls), default=0)
    for name, places in sorted(calls.items(), key=lambda item: (-len(item[1]), item[0])):
        print(printable(f"{name:{width}}  {count(len(places), 'call')}, first at {next(iter(places))}"))
    if outcomes and not calls and not failures:
        print("Every operator that is called has a rule.", file=sys.stderr)
    for failure in failures:
        complain(failure)
    return FAILED if failures else FINDINGS if calls else CLEAN
