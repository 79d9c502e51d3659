"""The command line. Each command imports what it needs when it runs, so that none pays for another.

This module imports nothing until Ctrl-C is taken care of.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Without `argv` it is the whole process, and takes over Ctrl-C."""
    try:
        if argv is None:
            from shapelens.cli.interrupt import leave_on_interrupt

            leave_on_interrupt()
        from shapelens.cli.program import run

        return run(argv)
    except KeyboardInterrupt:
        from shapelens.cli.interrupt import INTERRUPTED

        return INTERRUPTED
