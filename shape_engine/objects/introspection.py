"""The attributes that Python itself gives to functions, classes and descriptors."""

from __future__ import annotations

import ast

from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, classes
from shape_engine.sources.module import class_index, statements
from shape_engine.sources.queries import named_parameters
from shape_engine.values import (
    ABSENT,
    Bound,
    ClassValue,
    Descriptor,
    DictValue,
    External,
    Function,
    Instance,
    Scope,
    Store,
    Value,
)

_OBJECT = External("builtins.object")


def live_attributes(owner: Store) -> DictValue:
    """`__dict__`."""
    view = DictValue(owner.cells)
    view.attributes_of = owner
    return view


def of_definition(frame: Frame, owner: Function | ClassValue, name: str) -> Value:
    node = owner.node
    own_name = owner.name if isinstance(owner, Function) else owner.node.name
    if name == "__name__":
        return own_name
    if name == "__qualname__":
        return _qualified(frame, owner.scope, own_name, node, owner.owner if isinstance(owner, Function) else None)
    if name == "__module__":
        return Frame(frame.run, owner.scope, node, frame).evaluate(ast.copy_location(ast.Name("__name__"), node))
    if name == "__doc__":
        is_documented = not isinstance(node, ast.Lambda) and ast.get_docstring(node, clean=False) is not None
        return frame.unknown("a docstring is not read", "str") if is_documented else None
    if name == "__annotations__":
        parameters = [] if isinstance(node, ast.ClassDef) else named_parameters(node)
        names = [*class_index(node).fields] if isinstance(node, ast.ClassDef) else []
        names += [p.arg for p in parameters if p.annotation] + ["return"] * bool(getattr(node, "returns", None))
        return DictValue({key: frame.unknown("an annotation is not evaluated") for key in names})
    return _of_function(frame, owner, name) if isinstance(owner, Function) else _of_class(frame, owner, name)


def _qualified(frame: Frame, scope: Scope | None, name: str, node: ast.AST, cls: ClassValue | None) -> Value:
    if cls is not None:
        outer, joint = of_definition(frame, cls, "__qualname__"), "."
    else:
        while scope is not None and scope.function is None and scope.parent is not None:
            scope = scope.parent
        if scope is None or scope.function is None:
            is_global = scope is not None and any(s is node for s in statements(scope.module.source.tree.body))
            return name if is_global else frame.unknown("this name is not known", "str")
        outer, joint = of_definition(frame, scope.function, "__qualname__"), ".<locals>."
    return outer + joint + name if isinstance(outer, str) else outer


def _of_function(frame: Frame, function: Function, name: str) -> Value:
    signature = function.node.args
    if name == "__dict__":
        return live_attributes(function)
    if name == "__code__":
        code = Instance(External("types.CodeType"), frame.place)
        rest = [parameter for parameter in (signature.vararg, signature.kwarg) if parameter]
        names = [parameter.arg for parameter in (*named_parameters(function.node), *rest)]
        bound = [n for n in ast.walk(function.node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        names += [n.id for n in sorted(bound, key=lambda n: (n.lineno, n.col_offset))]
        code.cells.update(
            _function=function,
            co_name=function.name,
            co_filename=function.scope.module.path,
            co_varnames=tuple(dict.fromkeys(names)),
            co_argcount=len(signature.posonlyargs + signature.args),
            co_kwonlyargcount=len(signature.kwonlyargs),
        )
        return code
    if name in ("__defaults__", "__kwdefaults__"):
        defaults, named = arguments.defaults(frame, function), [parameter.arg for parameter in signature.kwonlyargs]
        if name == "__defaults__":
            return tuple(value for key, value in defaults.items() if key not in named) or None
        found: dict[object, Value] = {key: defaults[key] for key in named if key in defaults}
        return DictValue(found) if found else None
    return function if name == "__call__" else of_descriptor(function, name)


def of_descriptor(member: Function | Descriptor, name: str) -> Value:
    function = member.function if isinstance(member, Descriptor) else member
    if name == "__get__":
        return Bound(External("shapelens.bind"), (member,))
    if member.kind in ("staticmethod", "classmethod"):
        return function if name == "__func__" else ABSENT
    if not member.kind.endswith("property"):
        return ABSENT
    setter, deleter = classes.accessor(member, "setter"), classes.accessor(member, "deleter")
    if name in ("__set__", "__delete__"):
        return (setter if name == "__set__" else deleter) or ABSENT
    if name in ("getter", "setter", "deleter"):
        return Bound(External("shapelens.with_accessor"), (Descriptor(member.kind, function, setter, deleter), name))
    if isinstance(function, Function) and function.kind != "plain":
        function = Function(function.node, function.scope, function.owner)
    return {"fget": function, "func": function, "fset": setter, "fdel": deleter}.get(name, ABSENT)


def _of_class(frame: Frame, cls: ClassValue, name: str) -> Value:
    if name == "__mro__":
        return (*classes.ancestry(frame, cls), _OBJECT)
    if name == "__bases__":
        inner = Frame(frame.run, cls.scope, cls.node, frame)
        return tuple(inner.evaluate(base) for base in cls.node.bases) or (_OBJECT,)
    if name == "__dict__":
        made = ["__init__", "__dataclass_fields__"] if classes.OPTIONS in cls.cells else []
        names = [str(key) for key in (*class_index(cls.node).bindings, *made, *cls.cells)]
        members = {key: classes.own_member(frame, cls, key) for key in names}
        members |= {key: of_definition(frame, cls, key) for key in ("__module__", "__doc__", "__annotations__")}
        return DictValue({key: value for key, value in members.items() if value is not ABSENT})
    return ABSENT


def of_bound(owner: Bound, name: str) -> Value:
    if owner.kwargs is None:
        return {"__self__": owner.args[0], "__func__": owner.function}.get(name, ABSENT) if owner.args else ABSENT
    parts = {"func": owner.function, "args": owner.args, "keywords": DictValue(dict(owner.kwargs.items()))}
    return parts.get(name, ABSENT)
