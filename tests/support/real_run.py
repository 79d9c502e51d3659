"""Runs a program with real torch, and holds the engine's hints against the shapes that it produced.

To try a file of your own: `python -m tests.support.real_run FILE [DRIVER]`, where DRIVER is code that runs its models.
"""

import ast
import contextlib
import io
import itertools
import re
import sys
import traceback
import types
import warnings
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from tests.support.engine import report_of

FILENAME = "<real run>"
NAME = re.compile(r"len\([\w.]+\)|(?!min\b|max\b|int\b)[A-Za-z_][\w.]*(?:\[[^\]]*\])*")


@dataclass
class Call:
    """One call of one function: its tensors by the position of their name, and its numbers by name."""

    tensors: list = field(default_factory=list)
    numbers: dict = field(default_factory=lambda: defaultdict(set))
    raised: bool = False
    """A hint speaks only of calls that run to their end."""


class _Instrument(ast.NodeTransformer):
    def _see(self, targets, at):
        names = [node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name | ast.arg)]
        names = [node for node in names if isinstance(getattr(node, "ctx", ast.Store()), ast.Store)]
        items = [f"({n.lineno}, {n.col_offset}, {(name := getattr(n, 'id', None) or n.arg)!r}, {name})" for n in names]
        call = ast.parse(f"__see__(__call_record__, [{', '.join(items)}])").body[0]
        for node in ast.walk(call):
            ast.copy_location(node, at)
        return call

    def visit_FunctionDef(self, node):
        self.generic_visit(node)
        start = ast.copy_location(ast.parse("__call_record__ = __enter__()").body[0], node)
        parameters = [ast.copy_location(ast.arg(p.arg), p) for p in node.args.args + node.args.kwonlyargs]
        docstring = int(ast.get_docstring(node) is not None)
        node.body[docstring:docstring] = [start, self._see(parameters, node)]
        return node

    def visit_ClassDef(self, node):
        node.body = [self.visit(child) if isinstance(child, ast.FunctionDef) else child for child in node.body]
        return node

    def visit_Assign(self, node):
        return [node, self._see(node.targets, node)]

    def visit_AugAssign(self, node):
        return [node, self._see([node.target], node)]

    def visit_AnnAssign(self, node):
        return self.visit_AugAssign(node) if node.value else node

    def visit_For(self, node):
        self.generic_visit(node)
        node.body.insert(0, self._see([node.target], node))
        return node


class RealRun:
    """Runs each top-level statement, and goes on after one that raises."""

    def __init__(self, source, name="__main__", package=None, file=FILENAME):
        self.calls = []
        self.numbers = defaultdict(set)
        self.failures = []
        """For each exception: the lines of its traceback, and the exception."""
        module = types.ModuleType("real_run")
        self.namespace = vars(module)
        self.namespace.update(__name__=name, __package__=package, __file__=file)
        self.namespace.update(__see__=self._see, __enter__=self._enter, __call_record__=self._enter())
        tree = ast.parse(source)
        flags = sum(
            __import__("__future__").annotations.compiler_flag for _ in re.findall("import annotations", source)[:1]
        )
        torch.manual_seed(0)
        known = sys.modules.get(name)
        sys.modules[name] = module
        try:
            for statement in tree.body:
                part = ast.fix_missing_locations(_Instrument().visit(ast.Module([statement], [])))
                self.execute(compile(part, FILENAME, "exec", flags=flags, dont_inherit=True))
        finally:
            sys.modules[name] = known or module
            torch.set_default_dtype(torch.float32)
            torch.set_grad_enabled(True)

    def execute(self, code):
        try:
            with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
                warnings.simplefilter("ignore")
                exec(code, self.namespace)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            self.failures.append(({frame.lineno for frame in frames if frame.filename == FILENAME}, error))
            for frame, _ in traceback.walk_tb(error.__traceback__):
                if frame.f_locals is not self.namespace and "__call_record__" in frame.f_locals:
                    frame.f_locals["__call_record__"].raised = True

    def _enter(self):
        self.calls.append(Call())
        return self.calls[-1]

    def _see(self, call, items):
        for line, column, name, value in items:
            if isinstance(value, torch.Tensor | np.ndarray) and not torch.nn.parameter.is_lazy(value):
                call.tensors.append(((line, column), tuple(value.shape), str(value.dtype).removeprefix("torch.")))
            self._note(call.numbers, name, value)
            fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
            for key, item in [(name, value), *(fields.items() if isinstance(fields, dict) else ())]:
                self._note(self.numbers, key, item)

    @staticmethod
    def _note(numbers, name, value):
        if isinstance(value, tuple | list):
            numbers[f"len({name})"].add(len(value))
            for index, item in enumerate(value):
                if isinstance(item, int):
                    numbers[f"{name}[{index}]"].add(item)
                    numbers[f"{name}[{index - len(value)}]"].add(item)
        for item in value if isinstance(value, tuple | list) else [value]:
            if isinstance(item, int | float):
                numbers[name].add(item)

    def compare(self, report):
        """The hints that the run contradicts, and how many it confirms whole, in part, and not at all."""
        hints = {(h.span.line, h.span.column): h for h in report.hints if h.kind not in ("return", "layer")}
        wrong, verdicts = {}, {}
        for call in self.calls:
            if call.raised:
                continue
            bound = {}
            for place, shape, dtype in call.tensors:
                label = hints[place].label if place in hints else None
                verdict = "none"
                if label is not None and label.axes is not None:
                    pairs = _aligned(label.axes, shape)
                    if hints[place].kind == "parameter":
                        bound = {axis: size for axis, size in pairs or () if axis.isidentifier()} | bound
                    fits = pairs is not None and all(self._may_be(axis, size, bound, call) for axis, size in pairs)
                    if not fits or label.dtype not in (None, dtype):
                        wrong[place] = (
                            f"line {place[0]}: {hints[place].name} is {dtype} {shape}, not {label.dtype} {label.text}"
                        )
                    verdict = "whole" if label.complete else "part" if pairs else "none"
                verdicts[place] = verdict
        return list(wrong.values()), {kind: list(verdicts.values()).count(kind) for kind in ("whole", "part", "none")}

    def _may_be(self, axis, size, bound, call):
        names = sorted(set(NAME.findall(axis)))
        options = []
        for name in names:
            plain = name if name.startswith("len(") else re.sub(r"\[.*", "", name).rpartition(".")[2]
            if self.numbers[item := name.rpartition(".")[2]]:
                plain = item
            options.append({bound[name]} | call.numbers[plain] if name in bound else self.numbers[plain])
        if axis == "?" or not all(options):
            return True
        code = compile(NAME.sub(lambda found: f"values[{names.index(found[0])}]", axis), "size", "eval")
        for values in itertools.islice(itertools.product(*options), 20_000):
            with contextlib.suppress(ArithmeticError):
                if eval(code, {"values": values}) == size:
                    return True
        return False


def _aligned(axes, shape):
    """Each shown axis with its real size, or None if the rank is wrong."""
    star = next((i for i, axis in enumerate(axes) if axis == "..." or axis.startswith("*")), None)
    if star is None:
        return list(zip(axes, shape, strict=True)) if len(axes) == len(shape) else None
    if len(axes) - 1 > len(shape):
        return None
    return [*zip(axes[:star], shape, strict=False), *zip(axes[:star:-1], shape[::-1], strict=False)]


def main(file, driver=""):
    path = Path(file).resolve()
    packages = list(itertools.takewhile(lambda folder: (folder / "__init__.py").exists(), path.parents))
    package = ".".join(folder.name for folder in reversed(packages))
    sys.path.insert(0, str((packages[-1] if packages else path).parent))
    run = RealRun(path.read_text(), f"{package}.under_test" if driver else "__main__", package, str(path))
    run.execute(driver)
    report = report_of(path.read_text(), path)
    wrong, counts = run.compare(report)
    alarms = [f"line {d.span.line}: {d.message}" for d in report.diagnostics if d.severity != "information"]
    print(*[f"raised: {error!r}" for _, error in run.failures], *wrong, *alarms, f"{file}: {counts}", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
