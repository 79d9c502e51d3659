"""Namespaces, and what the libraries of options that are written out in Python ask of the evaluator."""

from __future__ import annotations

import ast

from shape_engine.machine.state import Frame
from shape_engine.objects import arguments, classes, dicts, options, records, types
from shape_engine.objects.natives import builtin
from shape_engine.places import Place, Reason, span_of
from shape_engine.sources.queries import named_parameters
from shape_engine.symbolic import Source, Sourced
from shape_engine.values import (
    ABSENT,
    OTHER_KEYS,
    UNKNOWN_KEYWORDS,
    Choice,
    ClassValue,
    DictValue,
    External,
    Function,
    Host,
    Instance,
    ListValue,
    Opaque,
    Scope,
    Value,
    is_exact,
    unknown,
)

_SEQUENCES = {"list": "list", "List": "list", "Sequence": "list", "tuple": "tuple", "Tuple": "tuple"}


def _namespace(cls: str, frame: Frame, /, **fields: Value) -> Instance:
    namespace = Instance(External(cls), frame.place)
    _fill(frame, namespace, **fields)
    return namespace


def _fill(frame: Frame, namespace: Value, /, **fields: Value) -> None:
    if isinstance(namespace, Instance):
        if isinstance(lost := fields.pop(UNKNOWN_KEYWORDS, None), Opaque):
            namespace.cells[OTHER_KEYS] = dicts.opened(DictValue(), lost).others
        namespace.cells.update(fields.items())


@builtin("types.SimpleNamespace")
def _simple_namespace(frame: Frame, /, **fields: Value) -> Instance:
    return _namespace("types.SimpleNamespace", frame, **fields)


@builtin("argparse.Namespace")
def _argparse_namespace(frame: Frame, /, **fields: Value) -> Instance:
    return _namespace("argparse.Namespace", frame, **fields)


builtin("types.SimpleNamespace.__init__", "argparse.Namespace.__init__")(_fill)


@builtin("argparse.Namespace.__contains__")
def _contains(frame: Frame, namespace: Value, name: Value) -> Value:
    return frame.call(External("builtins.hasattr"), (namespace, name), {})


@builtin("_shapelens.is_known")
def _is_known(frame: Frame, value: Value) -> bool:
    """Whether the value is one certain thing. Of a container, the keys and the length must be known too."""
    if isinstance(value, DictValue | ListValue):
        return not value.others if isinstance(value, DictValue) else is_exact(value.items)
    return not isinstance(value, Opaque | Choice)


@builtin("_shapelens.unknown")
def _unknown(frame: Frame, why: Value, instead_of: Value = None) -> Value:
    """A value that is not known already keeps its own reason."""
    if isinstance(instead_of, Opaque | Choice):
        return instead_of
    return unknown(Reason(why if isinstance(why, str) else "this option is not known", frame.place))


@builtin("_shapelens.rejected")
def _rejected(frame: Frame, why: Value) -> Value:
    return frame.run.policy.rejected(frame, why if isinstance(why, str) else "they are not understood")


@builtin("_shapelens.call_site")
def _call_site(frame: Frame) -> Value:
    """What `add_argument` takes as `_declared_at`."""
    return Host(frame.place)


@builtin("_shapelens.option")
def _option(frame: Frame, value: Value, key: Value, site: Value = None) -> Value:
    """The value of the option with this dotted key. It is a default if it has a `site`, where it is declared."""
    if not isinstance(key, str):
        return value
    if isinstance(value, Sourced) and not value.weight and value.sources[0].name is None:
        value = int(value)
    name, longer = options.names_of(["cfg", *key.split(".")])
    place = site.object if isinstance(site, Host) else frame.place
    model = Source(0, f"`{key}`", span_of(place), name, is_option=site is not None)
    return options.as_option(frame.run, value, model, longer)


@builtin("_shapelens.calling_file")
def _calling_file(frame: Frame) -> Value:
    return frame.place.module.path


@builtin("_shapelens.declarations")
def _declarations(frame: Frame, target: Value) -> Value:
    """The parameters of a function or the fields of a dataclass, as a command line is made from them. Else None."""
    if isinstance(target, Function):
        target = wrapped if isinstance(wrapped := target.cells.get("__wrapped__"), Function) else target
        defaults, scope = arguments.defaults(frame, target), target.scope
        parameters = named_parameters(target.node)
        return tuple(_declared(frame, scope, each, each.arg, defaults.get(each.arg, ABSENT)) for each in parameters)
    if isinstance(target, ClassValue) and classes.is_record_class(frame, target):
        return tuple(
            _declared(frame, field.owner.scope, field.node, name, records.default_of(frame, field))
            for name, field in records.fields_of(frame, target).items()
            if records.setting(frame, field, "init") is not False
        )
    return None


def _declared(frame: Frame, scope: Scope, node: ast.arg | ast.AnnAssign, name: str, default: Value) -> Instance:
    found: dict[str, Value] = {"kind": None, "container": None, "choices": None, "extras": ()}
    if node.annotation is not None:
        _describe(Frame(frame.run, scope, node, frame), node.annotation, found)
    found |= {"has_default": default is not ABSENT, "default": None if default is ABSENT else default}
    return _simple_namespace(frame, name=name, site=Host(Place(scope.module, node)), **found)


def _describe(frame: Frame, node: ast.expr, found: dict[str, Value]) -> None:
    """Take an annotation apart into the type of one word, what holds several, and what `Annotated` adds."""
    match node:
        case ast.BinOp(inner, ast.BitOr(), ast.Constant(None)) | ast.BinOp(ast.Constant(None), ast.BitOr(), inner):
            _describe(frame, inner, found)
        case ast.Subscript(ast.Name(head) | ast.Attribute(_, head), index):
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            if head == "Literal":
                found["choices"] = choices = tuple(map(frame.evaluate, parts))
                found["kind"] = types.type_of(frame, choices[0]) if choices else None
            elif parts and (head in _SEQUENCES or len(parts) == 1 or head == "Annotated"):
                found["container"] = _SEQUENCES.get(head, found["container"])
                found["extras"] = tuple(map(frame.evaluate, parts[1:])) if head == "Annotated" else found["extras"]
                _describe(frame, parts[0], found)
        case ast.Name() | ast.Attribute():
            found["kind"] = frame.evaluate(node)
