"""The attributes of objects that are not known. Those of a config are hyperparameters."""

from __future__ import annotations

import ast

from shape_engine.annotations.generics import Sizes, sizes_in
from shape_engine.infer import declarations
from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, classes, records
from shape_engine.places import Place
from shape_engine.sources.module import class_index, statements
from shape_engine.symbolic import Role
from shape_engine.syntax.nodes import remembered
from shape_engine.values import ABSENT, ClassValue, DictValue, Function, Opaque, Value


def is_config_name(frame: Frame, name: str | None) -> bool:
    pattern = frame.run.registry.conventions.configs
    return bool(name and pattern and pattern.search(name))


def defines(frame: Frame, owner: Opaque, name: str) -> bool:
    return _declaration(frame, owner.cls, name) is not None


def field(frame: Frame, owner: Opaque, name: str, is_key: bool = False) -> Value:
    if name in owner.cells:
        return owner.cells[name]
    if name in owner.children:
        return owner.children[name]
    cls = None if is_key else owner.cls
    if cls is not None and (target := _aliased(frame, cls, name)) != name:
        return owner.children.setdefault(name, field(frame, owner, target))
    declared = _declaration(frame, cls, name)
    if declared is not None and isinstance(declared[1], ast.FunctionDef):
        return classes.bound_member(frame, owner, cls, name)
    child = owner.child(name, name, f"{owner.path}[{name!r}]" if is_key else f"{owner.path}.{name}")
    if not name.isidentifier():
        child.name = child.path
    if owner.role is Role.AXIS and (declared is not None or is_config_name(frame, owner.name)):
        child.role = Role.PARAMETER
    if cls is not None:
        child.derived = declared is None or _is_computed(frame, cls, name)
    if declared is None:
        child.place = frame.place if owner.role is Role.PARAMETER else child.place
        return child
    found = owner.children[name] = _describe(frame, child, *declared, sizes_in(owner))
    return found


def optional_field(frame: Frame, owner: Opaque, name: str, is_key: bool = False) -> Value:
    """A field that is read with a fallback. Its name stands for whichever of the two it is."""
    value = field(frame, owner, name, is_key)
    if isinstance(value, Opaque) and not defines(frame, owner, name):
        value.derived = True
    return value


def _describe(frame: Frame, child: Opaque, owner: ClassValue, node: ast.stmt | ast.arg, sizes: Sizes) -> Value:
    """Give a field the type and the default that its class declares."""
    child.place = Place(owner.scope.module, node)
    default: Value = ABSENT
    if isinstance(node, ast.AnnAssign):
        default = records.default_of(frame, records.Field(owner, node))
    elif isinstance(node, ast.arg):
        init = classes.own_member(frame, owner, "__init__")
        default = arguments.defaults(frame, init).get(node.arg, ABSENT) if isinstance(init, Function) else ABSENT
    else:
        default = classes.own_member(frame, owner, child.name or "")
    value = declarations.declare(frame, owner.scope, child, getattr(node, "annotation", None), default, sizes)
    if child.derived:
        child.default = ABSENT
        child.type = child.type if child.declared else None
    return value


def _declaration(frame: Frame, cls: ClassValue | None, name: str) -> tuple[ClassValue, ast.stmt | ast.arg] | None:
    for owner in classes.ancestry(frame, cls) if cls is not None else ():
        if isinstance(owner, ClassValue):
            index = class_index(owner.node)
            if name in index.fields:
                return owner, index.fields[name]
            if name in index.bindings:
                return owner, index.bindings[name][0].statement
            init = index.bindings.get("__init__")
            if init and isinstance(function := init[-1].statement, ast.FunctionDef):
                for parameter in function.args.args[1:] + function.args.kwonlyargs:
                    if parameter.arg == name:
                        return owner, parameter
    return None


def _aliased(frame: Frame, cls: ClassValue, name: str) -> str:
    attribute = frame.run.registry.conventions.field_aliases
    aliases = classes.own_member(frame, cls, attribute) if attribute else None
    table = aliases.cells if isinstance(aliases, DictValue) else {}
    target = table.get(name)
    return target if isinstance(target, str) and target not in table else name


def _is_computed(frame: Frame, cls: ClassValue, name: str) -> bool:
    owners = [owner for owner in classes.ancestry(frame, cls) if isinstance(owner, ClassValue)]
    return any(name in remembered(owner.node, _computed_fields) for owner in owners)


def _computed_fields(node: ast.ClassDef) -> set[str]:
    """The attributes that a method sets to anything but the parameter of the same name."""
    found = set()
    for method in node.body:
        for statement in statements(method.body) if isinstance(method, ast.FunctionDef) else ():
            match statement:
                case ast.Assign([ast.Attribute(_, name), *_], value) if getattr(value, "id", None) != name:
                    found.add(name)
    return found
