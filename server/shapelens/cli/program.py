"""From the arguments to a command, and from any failure to an exit code."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from shapelens.cli.status import BROKEN_PIPE, FAILED, complain, silence_the_engine

_EXAMPLES = """examples:
  shapelens show model.py          see the shape of every tensor
  shapelens check .                find shape bugs in a project
  shapelens summary train.py       list a model's layers, parameters and memory
  shapelens explain size-mismatch  learn what a code means"""


def run(argv: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(argv)
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        return BROKEN_PIPE
    except OSError as error:
        _discard_output()
        complain(str(error))
        return FAILED
    except Exception as error:
        from shapelens.findings import describe_crash

        complain(describe_crash(error))
        return FAILED
    return status


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, which would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _dispatch(argv: Sequence[str] | None) -> int:
    parser = _parser()
    words = list(sys.argv[1:] if argv is None else argv)
    own = words.index("--") if words[:1] == ["summary"] and "--" in words else len(words)
    arguments = parser.parse_args(words[:own], argparse.Namespace(argv=words[own + 1 :]))
    if arguments.version:
        from shapelens.version import version

        print(f"shapelens {version()}")
        return 0
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return FAILED
    if arguments.command == "server":
        from shapelens.lsp import serve

        serve()
    silence_the_engine()
    status: int = import_module(f"shapelens.cli.{arguments.command}").run(arguments)
    return status


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1 up, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="shapelens",
        description="Shows the shape of every PyTorch tensor, and finds mismatches, without running the code.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        return commands.add_parser(name, help=summary, description=description, epilog=epilog, allow_abbrev=False)

    show = command("show", "print a file with the shape of each tensor")
    show.add_argument("file", metavar="FILE", help="a Python file or a notebook")
    show.add_argument("--format", choices=["text", "json"], default="text", help="(default: text)")

    exit_codes = "Exits with 0 when clean, 1 on errors or warnings, and 2 when something could not be checked."
    check = command("check", "report shape bugs in files, notebooks and folders", exit_codes)
    check.add_argument("paths", metavar="PATH", nargs="*", default=["."], help="(default: the current folder)")
    check.add_argument("--format", choices=["text", "json", "github", "sarif"], default="text", help="(default: text)")
    check.add_argument("--report-unused-ignores", action="store_true", help="report ignore comments that hide nothing")
    check.add_argument("--force-exclude", action="store_true", help="apply include and exclude to named files too")
    check.add_argument(
        "--jobs", metavar="N", type=_positive, help="processes to use (default: one for each usable core)"
    )
    check.add_argument("--cache-dir", metavar="FOLDER", help="where to keep results (default: the user's cache folder)")
    check.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    check.add_argument("--verbose", action="store_true", help="name the configuration, environment and cache in use")

    scripts = "Arguments after -- go to the script."
    summary = command("summary", "print the layers, parameters, FLOPs and memory of a model", scripts)
    option = summary.add_argument
    option("file", metavar="FILE[:NAME]", help="a script or a notebook, or a class or a factory in one")
    shapes = "an input, such as 8,3,224,224 or B,T:int64 or mask=8,256:bool; may repeat"
    option("--input", metavar="SHAPE", action="append", default=[], help=shapes)
    option("--arg", metavar="NAME=VALUE", action="append", default=[], help="an argument of the class; may repeat")
    option("--depth", metavar="N", type=_positive, default=2, help="how many levels of layers to show (default: 2)")
    option("--dtype", help="count memory as if all floats were float32, bfloat16, float16 or float64")
    option("--format", choices=["text", "json", "markdown", "html"], default="text", help="(default: text)")
    option("--no-cache", action="store_true", help="neither read nor write the cache")

    ops = command("ops", "list the operators that have a shape rule")
    ops.add_argument("pattern", metavar="PATTERN", nargs="?", help="part of a name, or a glob such as 'torch.fft.*'")
    ops.add_argument("--missing", metavar="PATH", nargs="+", help="list what these files call that has no rule")

    explain = command("explain", "say what a diagnostic code means, with an example")
    explain.add_argument("code", metavar="CODE", nargs="?", help="(default: list every code)")

    server = command("server", "run the language server for an editor")
    server.add_argument("--stdio", action="store_true", help="speak on standard input and output, as it always does")
    return parser
