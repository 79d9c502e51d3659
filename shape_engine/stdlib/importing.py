"""`importlib`, `sys.modules` and `globals()`."""

from __future__ import annotations

import re

from shape_engine.machine.state import Frame
from shape_engine.objects import exceptions, natives
from shape_engine.objects.natives import builtin
from shape_engine.values import ABSENT, Choice, DictValue, External, Instance, ListValue, ModuleValue, Record, Value

_VERSION = re.compile(r"(\d{1,9})(?:\.(\d{1,9}))?(?:\.(\d{1,9}))?(?:\.?(dev|a|b|rc|post)(\d{0,9}))?(?:\+[\w.]*)?")
_STAGES = ("dev", "a", "b", "rc", "", "post")


def _absolute(name: Value, package: Value) -> str | None:
    if not isinstance(name, str) or not name.startswith("."):
        return name if isinstance(name, str) else None
    if not isinstance(package, str):
        return None
    rest = name.lstrip(".")
    base = package.rsplit(".", len(name) - len(rest) - 1)[0]
    return f"{base}.{rest}" if rest else base


@builtin("importlib.import_module")
def _import_module(frame: Frame, name: Value, package: Value = None) -> Value:
    if (dotted := _absolute(name, package)) is None:
        return frame.unknown("the name of this module is not known", "object")
    found = frame.run.evaluator.import_module(frame, dotted)
    if found is ABSENT:
        exceptions.implicit(frame, "ModuleNotFoundError")
    return frame.unknown(f"`{dotted}` was not found", "object") if found is ABSENT else found


@builtin("__import__")
def _import(frame: Frame, name: Value, globals: Value = None, locals: Value = None, fromlist: Value = ()) -> Value:
    found = _import_module(frame, name)
    return _import_module(frame, name.partition(".")[0]) if isinstance(name, str) and fromlist == () else found


@builtin("importlib.util.find_spec")
def _find_spec(frame: Frame, name: Value, package: Value = None) -> Value:
    if (dotted := _absolute(name, package)) is None:
        return frame.unknown("the name of this module is not known")
    if not frame.run.can_import(dotted):
        return None
    spec = Instance(External("importlib.machinery.ModuleSpec"), frame.place)
    spec.cells.update(name=dotted, origin=frame.unknown("the place of this module is not known", "str"))
    return spec


@builtin("importlib.metadata.version", "importlib_metadata.version")
def _version(frame: Frame, distribution_name: Value) -> Value:
    run = frame.run
    if isinstance(distribution_name, str):
        if (found := run.loader.version_of(distribution_name)) is not None:
            return found
        if run.policy.knows_history and distribution_name in run.registry.versions:
            return run.registry.versions[distribution_name]
        if not run.can_import(distribution_name):
            exceptions.implicit(frame, "ModuleNotFoundError")
    return frame.unknown("this version is not known", "str")


@builtin("importlib.metadata.packages_distributions", "importlib_metadata.packages_distributions")
def _distributions(frame: Frame) -> Value:
    def lookup(frame: Frame, name: str, is_required: bool) -> Value:
        if frame.run.loader.version_of(name) is not None or name in frame.run.registry.libraries:
            return ListValue((name,))
        return frame.unknown("the distribution of this package is not known") if frame.run.can_import(name) else ABSENT

    table = DictValue()
    table.lookup = lookup
    return table


@builtin("packaging.version.parse", "packaging.version.Version")
def _parse_version(frame: Frame, version: Value) -> Value:
    """A record whose fields compare as versions do."""
    found = _VERSION.fullmatch(version) if isinstance(version, str) else None
    if found is None:
        return frame.unknown("this version is not known", "object")
    major, minor, micro = release = tuple(int(part or 0) for part in found.group(1, 2, 3))
    stage = (_STAGES.index(found[4] or ""), int(found[5] or 0))
    base = ".".join(map(str, release))
    return Record(major=major, minor=minor, micro=micro, _stage=stage, release=release, base_version=base)


def _modules() -> DictValue:
    table = DictValue()

    def lookup(frame: Frame, name: str, is_required: bool) -> Value:
        run = frame.run
        if name in table.cells:
            return table.cells[name]
        if read := next((module for module in run.scopes if run.loader.name_of(module) == name), None):
            return ModuleValue(read)
        if not run.can_import(name):
            return frame.unknown(f"`{name}` was not found") if is_required else ABSENT
        module = None if name.partition(".")[0] in run.registry.libraries else run.loader.absolute(name)
        found = natives.external(run, name) if module is None else ModuleValue(module)
        return found if is_required else Choice(run.flag(("imported", name)), found, ABSENT)

    table.lookup, table.born = lookup, 0
    return table


for _package in ("importlib.metadata", "importlib_metadata"):
    natives.ALIASES[f"{_package}.PackageNotFoundError"] = "builtins.ModuleNotFoundError"
natives.STATEFUL["sys.modules"] = _modules


@builtin("globals")
def _globals(frame: Frame) -> Value:
    module = frame.scope.module
    table = DictValue(frame.run.scope_of(module).cells)

    def lookup(frame: Frame, name: str, is_required: bool) -> Value:
        return table.cells[name] if name in table.cells else frame.run.evaluator.global_of(frame, module, name)

    table.lookup, table.born = lookup, 0
    return table
