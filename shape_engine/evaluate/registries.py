"""What other modules put into a module's containers when they are imported.

Those effects wait until the container is read. If many modules have some, they wait until their key is asked for.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable

from shape_engine.evaluate import steps
from shape_engine.machine.state import Frame, Run
from shape_engine.sources import sketches
from shape_engine.sources.module import Definition, Module, class_index
from shape_engine.sources.queries import changed_names, spelled_names
from shape_engine.sources.steps import Import, Step, position_of, top_level
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, ClassValue, DictValue, Instance, ListValue, Value

_FILLERS = "append|extend|insert|add|update|setdefault|__setitem__|register\\w*"
FEW_MODULES = 12
SMALL_MODULE = 10_000
"""The characters of a module that is parsed just because one of its functions may write to a container."""


class _Registry:
    def __init__(self, module: Module, name: str, value: Value) -> None:
        self.name = name
        self.value = value
        self.writers = {name, *top_level(module).writers((name,), changed_names)}
        """The names by which other modules can change it."""
        self.spellings = _direct_spellings(name, value)
        """If there are any, only a module that has one of them can change it."""
        self.lists_heirs = isinstance(value, ClassValue) and not self.spellings and "__init_subclass__" in module.text
        """Whether to derive from it may change it."""
        self.seen = {module}
        self.waiting: list[Module] = []
        self.keys: set[str] = set()


class _Program:
    """The modules that a run has imported, and the containers that it has read."""

    def __init__(self) -> None:
        self.roots: list[Module] = []
        self.modules: dict[Module, None] = {}
        self.registries: dict[int, _Registry] = {}


def _program(run: Run) -> _Program:
    found: _Program = run.modules.get(None) or run.modules.setdefault(None, _Program())
    return found


def is_holder(value: Value) -> bool:
    """Whether it is a class with an attribute that starts as an empty container."""
    return isinstance(value, ClassValue) and bool(remembered(value.node, _empty_containers))


def _empty_containers(node: ast.ClassDef) -> list[str]:
    found = []
    for name, bindings in class_index(node).bindings.items():
        match getattr(bindings[0].statement, "value", None):
            case ast.Dict([]) | ast.List([]) | ast.Call(ast.Name(), [], []):
                found.append(name)
    return found


def _direct_spellings(name: str, value: Value) -> list[str]:
    """For a class that never fills its containers, so that to derive from it fills none: how others can."""
    if not isinstance(value, ClassValue) or value.node.keywords:
        return []
    tables = remembered(value.node, _empty_containers)
    change = rf"\.({'|'.join(tables)})(\[.*\] *[+|]?=[^=]|\[.*\]\.|\.({_FILLERS})\(| *[+|]=)"
    return [] if re.search(change, value.scope.module.text) else [f"{name}.{table}" for table in tables]


def note_import(frame: Frame, module: Module) -> None:
    """The running code has imported a module."""
    program = _program(frame.run)
    if frame.run.policy.knows_history and module not in program.modules and module not in program.roots:
        program.roots.append(module)
        for registry in list(program.registries.values()):
            _catch_up(frame, registry)


def fill(frame: Frame, module: Module, name: str, value: Value) -> bool:
    """Let the imported modules add to a global. False if that has to wait, since one of them is doing so now."""
    if not _is_container(value) or name.startswith("__"):
        return True
    registries = _program(frame.run).registries
    if id(value) not in registries:
        if frame.run.registering:
            return False
        registries[id(value)] = _Registry(module, name, value)
        _catch_up(frame, registries[id(value)])
    return True


def _is_container(value: Value) -> bool:
    if isinstance(value, Instance):
        parts = (value.content, *value.cells.values())
        return isinstance(value.cls, ClassValue) and any(isinstance(part, (DictValue, ListValue)) for part in parts)
    return isinstance(value, (DictValue, ListValue)) or is_holder(value)


def _imported(run: Run) -> list[Module]:
    program, is_script = _program(run), steps.progress_of(run, run.main).is_script
    if is_script:
        program.modules.setdefault(run.main)
    for module in (*program.roots, *filter(None, run.modules)):
        sketches.add_imported(run.loader, run.registry.libraries, module, program.modules)
    return [module for module in program.modules if module is not run.main or not is_script]


def _catch_up(frame: Frame, registry: _Registry) -> None:
    new = [module for module in _imported(frame.run) if module not in registry.seen]
    registry.seen.update(new)
    new = [module for module in new if not registry.spellings or any(s in module.text for s in registry.spellings)]
    active = sum(_may_write(module, registry.writers, is_at_top=True) for module in new)
    if active > FEW_MODULES and _wait_for_keys(frame, registry):
        registry.waiting += [module for module in new if _may_write(module, registry.writers)]
        registry.keys.clear()
        return
    for module in new:
        if _may_write(module, registry.writers):
            _run(frame, module, _effects(module, registry))


def _may_write(module: Module, writers: Iterable[str], is_at_top: bool = False) -> bool:
    sketch = sketches.sketch(module)
    text = module.text if len(module.text) < SMALL_MODULE and not is_at_top else sketch.actions
    return any(name in text and (name in sketch.names or "*" in sketch.names or f".{name}" in text) for name in writers)


def _effects(module: Module, registry: _Registry) -> list[Step]:
    """The steps of a module that may write to the registry. The functions that may do so become writers too."""
    top = top_level(module)
    imports = [step.statement for step in top.steps if isinstance(step.statement, Import)]
    known = registry.writers
    renamed = {alias.asname: alias.name for node in imports for alias in node.names if alias.name in known}
    own_names = {name for name in known if any(not isinstance(s.statement, Import) for s in top.binders.get(name, ()))}
    spellings = {*filter(None, renamed), *(name for name in known - own_names if name in module.text)}
    readable = {registry.name, *(name for name, original in renamed.items() if original == registry.name)}
    own = top.writers(spellings - readable, spelled_names) | top.writers(spellings & readable, changed_names)

    def acts(step: Step) -> bool:
        node = step.statement
        is_read = isinstance(node, ast.If | ast.AnnAssign) or (isinstance(node, ast.Assign) and bool(step.names))
        names = spellings - readable if is_read else spellings
        bases = node.bases if isinstance(node, ast.ClassDef) and registry.lists_heirs else ()
        return any(not names.isdisjoint(remembered(code, spelled_names)) for code in (*step.code, *bases))

    found = sorted({*filter(acts, top.steps), *top.calling(own | (spellings - readable))}, key=position_of)
    if not registry.waiting:
        known |= {name for name in own if top.binders[name][-1] not in found}
    return [] if top.is_lazy else found


def _run(frame: Frame, module: Module, effects: Iterable[Step]) -> None:
    frame.run.registering += 1
    try:
        steps.take_effect(frame, module, effects)
    finally:
        frame.run.registering -= 1


def _wait_for_keys(frame: Frame, registry: _Registry) -> bool:
    """Make the registry's dicts run the steps for a key when it is asked for. False if it has none."""
    value = registry.value
    held = (value.content, *value.cells.values()) if isinstance(value, Instance) else (value,)
    tables = [table for table in held if isinstance(table, DictValue)]
    for table in tables:

        def lookup(frame: Frame, key: str, is_required: bool, table: DictValue = table) -> Value:
            if not frame.run.registering and key not in registry.keys:
                registry.keys.add(key)
                _run_for(frame, registry, table, key)
            return table.cells.get(key, ABSENT)

        table.lookup = lookup
    return bool(tables)


def _run_for(frame: Frame, registry: _Registry, table: DictValue, key: str) -> None:
    """First the steps that spell the key, and if those do not give it, the others of their modules."""
    stem = key.partition(".")[0]
    word = re.compile(rf"(?<!\w){re.escape(stem)}(?!\w)", re.IGNORECASE)
    modules = [module for module in registry.waiting if stem in module.text and word.search(module.text)]
    defining = [module for module in modules if f"def {stem}(" in module.text]
    for group, is_spelled in ((defining, True), (modules, True), (modules, False)):
        for module in group:
            effects = _effects(module, registry)
            _run(frame, module, [s for s in effects if not is_spelled or word.search(_heading(module, s))])
        if key in table.cells or stem in table.cells:
            return


def _heading(module: Module, step: Step) -> str:
    node, top = step.statement, top_level(module)
    if isinstance(node, Definition) and not isinstance(node, ast.ClassDef):
        return " ".join([node.name, *map(top.text_of, node.decorator_list)])
    return top.text_of(node)
