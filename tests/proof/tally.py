"""Counting verdicts, by operator and by family."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tests.proof.verdicts import Verdict

CONCRETE, SYMBOLIC, CHANGED, RETYPED, BLIND = "concrete", "symbolic", "changed", "retyped", "blind"


@dataclass
class Tally:
    """The verdicts on one operator."""

    name: str
    family: str
    counts: Counter[tuple[str, Verdict]] = field(default_factory=Counter)
    misses: list[tuple[Verdict, str]] = field(default_factory=list)
    fatal: int = 0
    """How many changed calls crashed or hung the library."""

    def count(self, check: str) -> int:
        return sum(number for (other, _), number in self.counts.items() if other == check)

    def is_exact(self, check: str) -> bool:
        return 0 < self.counts[check, Verdict.EXACT] == self.count(check)


def figures(tallies: Iterable[Tally]) -> dict[str, int]:
    tallies = list(tallies)

    def total(*verdicts: Verdict) -> int:
        return sum(n for tally in tallies for (_, verdict), n in tally.counts.items() if verdict in verdicts)

    return {
        "operators": len(tallies),
        "exact": sum(tally.is_exact(CONCRETE) for tally in tallies),
        "exact_symbolic": sum(tally.is_exact(CONCRETE) and tally.is_exact(SYMBOLIC) for tally in tallies),
        "samples": sum(tally.count(CONCRETE) for tally in tallies),
        "changed": sum(tally.count(CHANGED) for tally in tallies),
        "rejected": total(Verdict.REPORTED, Verdict.MISSED),
        "reported": total(Verdict.REPORTED),
        "wrong": total(Verdict.WRONG),
        "false_errors": total(Verdict.FALSE_ERROR),
        "crashes": total(Verdict.CRASH),
        "fatal": sum(tally.fatal for tally in tallies),
    }


def table(tallies: list[Tally]) -> str:
    """The figures of each family and of all, in Markdown."""
    families = sorted({tally.family for tally in tallies})
    rows = [(family, figures(tally for tally in tallies if tally.family == family)) for family in families]
    lines = [
        "| Family | Operators | Exact | Also with symbols | Samples | Changed | Rejected | Reported | Faults |",
        "|---|" + "--:|" * 8,
    ]
    for family, row in [*rows, ("**All**", figures(tallies))]:
        counts = [row[key] for key in ("operators", "exact", "exact_symbolic", "samples", "changed", "rejected")]
        reported = f"{row['reported'] / row['rejected']:.1%}" if row["rejected"] else "-"
        faults = row["wrong"] + row["false_errors"] + row["crashes"]
        lines.append(f"| {' | '.join([family, *(f'{count:,}' for count in counts), reported, str(faults)])} |")
    return "\n".join(lines)
