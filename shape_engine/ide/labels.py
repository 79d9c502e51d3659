"""Values as the user reads them."""

from __future__ import annotations

from collections.abc import Sequence

from shape_engine.annotations.generics import class_variables
from shape_engine.ide.naming import Lens
from shape_engine.ide.origins import named_parts
from shape_engine.ide.spelling import Unnamed, spell
from shape_engine.results import Label, Part
from shape_engine.rules import Registry
from shape_engine.symbolic import (
    Dim,
    Expr,
    Shape,
    Size,
    Sourced,
    Variadic,
    exactly,
    lone_symbol,
    sizes_of,
    variadic_index,
)
from shape_engine.values import (
    NUMERIC,
    TENSOR,
    Choice,
    ClassValue,
    Instance,
    ListValue,
    Many,
    Opaque,
    SizeTuple,
    Tensor,
    Value,
    alternatives,
    flattened,
    is_exact,
    settle,
    settle_items,
)

MAX_SIZE_TEXT = 160
MAX_ITEMS = 8
MAX_DEPTH = 3
_UNKNOWN = Part("?")


def dim_parts(dim: Dim, lens: Lens) -> list[Part]:
    if isinstance(dim, Variadic):
        return [Part(f"*{dim.name}" if dim.name else "...")]
    if isinstance(dim, Sourced):
        return named_parts(dim)
    if isinstance(dim, Expr) and sum(symbol.value is not None for symbol in dim.symbols) > 1:
        dim = exactly(dim)  # Full batches and the last one go by one name.
    if dim not in lens.texts:
        try:
            parts = spell(dim, lens.name, lens.formulas)
        except (Unnamed, ArithmeticError):
            parts = [_UNKNOWN]
        lens.texts[dim] = parts if len(text_of(parts)) <= MAX_SIZE_TEXT else [_UNKNOWN]
    return lens.texts[dim]


def size_options(size: Size, lens: Lens, depth: int = 2) -> list[str]:
    """The size's text, or if it has none and was joined from branches, the text of each thing that it may be."""
    size = lens.size(size)
    text, symbol = text_of(dim_parts(size, lens)), lone_symbol(size)
    if text != "?" or symbol is None or symbol.cases is None or depth == 0:
        return [text]
    return list(dict.fromkeys(option for case in symbol.cases[1:] for option in size_options(case, lens, depth - 1)))


def text_of(parts: Sequence[Part]) -> str:
    return "".join([part.text for part in parts])


def _bracketed(head: str, items: Sequence[Sequence[Part]], empty: str = "()") -> list[Part]:
    parts = [Part(f"{head}[")]
    for index, item in enumerate(items):
        parts += [Part(", "), *item] if index else item
    return [*parts, Part("]" if items else f"{empty}]")]


def _label(parts: Sequence[Part], complete: bool = False) -> Label:
    return Label(_merged(parts), complete=complete)


def _merged(parts: Sequence[Part]) -> tuple[Part, ...]:
    merged: list[Part] = []
    for part in parts:
        if merged and part.target is None and merged[-1].target is None:
            merged[-1] = Part(merged[-1].text + part.text)
        else:
            merged.append(part)
    return tuple(merged)


def joined_axes(head: str, axes: Sequence[Sequence[Part]]) -> tuple[Part, ...]:
    return _merged(_bracketed(head, axes, empty=""))


def _of_axes(tensor: Tensor, axes: Sequence[Sequence[Part]]) -> Label:
    texts = tuple(map(text_of, axes))
    return Label(
        joined_axes("Tensor" if tensor.kind == TENSOR else tensor.kind.rpartition(".")[2], axes),
        texts,
        tensor.dtype.name if tensor.dtype else None,
        str(tensor.device) if tensor.device else None,
        "?" not in texts and "..." not in texts,
    )


def _rows(shape: Shape, lens: Lens) -> list[Shape]:
    """The shape, or the two that it was joined from if both have a known rank."""
    shape = lens.shape(shape)
    index = variadic_index(shape)
    axes = None if index is None else shape[index]
    if index is not None and isinstance(axes, Variadic) and axes.cases:
        rows = [lens.shape((*shape[:index], *case, *shape[index + 1 :])) for case in axes.cases[1:]]
        if all(sizes_of(row) is not None for row in rows):
            return rows
    return [shape]


def tensor_of(value: Value) -> Tensor | None:
    if isinstance(value, Opaque):
        is_tensor = value.type == "tensor" or (value.source is not None and tensor_of(value.source) is not None)
        return value.as_tensor() if is_tensor or value.tensor is not None else None
    return value if isinstance(value, Tensor) else None


def holds_tensor(value: Value, depth: int = 0) -> bool:
    if isinstance(value, Choice):
        return any(holds_tensor(option, depth) for option in alternatives(value))
    if isinstance(value, tuple):
        return depth < MAX_DEPTH and any(holds_tensor(item, depth + 1) for item in flattened(value))
    return tensor_of(value) is not None


class Labeller:
    def __init__(self, registry: Registry, is_brief: bool = False) -> None:
        """A brief label, for a hint, has no union with an unknown: that is no more than unknown."""
        self._is_brief = is_brief
        self._registry = registry

    def joint(self, seen: Sequence[tuple[Value, Lens]]) -> Label | None:
        """One label for all the values that a place had."""
        options = [(option, lens) for value, lens in seen for option in alternatives(settle(value, lens.facts))]
        tensors = [(tensor, lens) for option, lens in options if (tensor := tensor_of(option)) is not None]
        labels = self._tensors(tensors)
        for option, lens in options:
            if tensor_of(option) is None and (label := self._other(option, lens, 0)) not in labels:
                labels.append(label or _label([_UNKNOWN]))
        labels = list({label.text: label for label in labels}.values())
        if all(label.text in ("?", "None") for label in labels):
            return None
        others = [label for label in labels if label.text != "None"]
        if self._is_brief and len(others) > 1 and any(x.text == "?" or x.axes == ("...",) for x in others):
            return None
        if tensors and any(label.text == "?" for label in others):
            anything = _of_axes(Tensor((), kind=tensors[0][0].kind), [[Part("...")]])
            labels = list({x.text: x for x in (anything if label.text == "?" else label for label in labels)}.values())
        if len(labels) > 1 and all(label.text.startswith("Dim[") for label in labels):
            return _label([Part("Dim[?]")])
        return labels[0] if len(labels) == 1 else _union(sorted(labels, key=lambda label: label.text == "None"))

    def _tensors(self, tensors: list[tuple[Tensor, Lens]]) -> list[Label]:
        """One label for each rank. An axis on which two tensors of one rank differ is `?`."""
        by_rank: dict[tuple[str, int, int | None], tuple[Tensor, list[list[Part]]]] = {}
        numbers: dict[object, list[list[Part]]] = {}
        for tensor, lens in tensors:
            for row in _rows(tensor.shape, lens):
                key, axes = (tensor.kind, len(row), variadic_index(row)), [dim_parts(dim, lens) for dim in row]
                known, known_axes = by_rank.setdefault(key, (tensor, axes))
                plain = [dim_parts(int(dim) if isinstance(dim, int) else dim, lens) for dim in row]
                lost = [[Part("..." if isinstance(dim, Variadic) else "?")] for dim in row]
                numbers[key] = _agreed(plain, numbers.get(key, plain), lost)
                if known_axes is not axes:
                    axes = _agreed(axes, known_axes, numbers[key])
                    same = {name: None for name in ("dtype", "device") if getattr(known, name) != getattr(tensor, name)}
                    by_rank[key] = known.replace(**same), axes
        return [_of_axes(tensor, axes) for tensor, axes in by_rank.values()]

    def _other(self, value: Value, lens: Lens, depth: int) -> Label | None:
        if value is None:
            return _label([Part("None")], complete=True)
        if isinstance(value, Opaque) and (value.symbol is not None or (value.type in NUMERIC and value.name)):
            value = value.size() if value.type != "float" else None
        if isinstance(value, int | Expr) and not isinstance(value, bool):
            return _label(_bracketed("Dim", [dim_parts(lens.size(value), lens)]))
        if isinstance(value, SizeTuple):
            return _label(_bracketed("Size", [dim_parts(dim, lens) for dim in lens.shape(value)]))
        if isinstance(value, tuple | ListValue) and depth < MAX_DEPTH:
            return self._sequence(value, lens, depth + 1)
        return self.layer(value, lens) if isinstance(value, Instance) else None

    def _item(self, value: Value, lens: Lens, depth: int) -> Label:
        if isinstance(value, Variadic):
            return _label(dim_parts(value, lens))
        if isinstance(value, Choice | Tensor) or tensor_of(value) is not None:
            is_flat = all(not isinstance(option, tuple | ListValue) for option in alternatives(value))
            return (is_flat and self.joint([(value, lens)])) or _label([_UNKNOWN])
        return self._other(value, lens, depth) or _label([_UNKNOWN])

    def _sequence(self, value: tuple[Value, ...] | ListValue, lens: Lens, depth: int) -> Label | None:
        items = settle_items(value if isinstance(value, tuple) else value.items, lens.facts)
        labels = [self._item(item, lens, depth) for item in list(flattened(items))[: 4 * MAX_ITEMS]]
        if all(label.text in ("?", "None") for label in labels):
            return None
        complete = all(label.complete for label in labels)
        if isinstance(value, tuple) and len(items) <= MAX_ITEMS and not any(isinstance(i, Many) for i in items):
            return _label(_bracketed("tuple", [label.parts for label in labels]), complete and is_exact(items))
        distinct = list({label.text: label for label in labels}.values())
        is_all = len(distinct) <= 3 and len(labels) < 4 * MAX_ITEMS
        is_all &= not self._is_brief or all(label.text != "?" for label in distinct)
        item = _union(distinct).parts if is_all else [_UNKNOWN]
        parts = _bracketed("tuple", [item, [Part("...")]]) if isinstance(value, tuple) else _bracketed("list", [item])
        return _label(parts, complete and is_all)

    def layer(self, instance: Instance, lens: Lens, in_numbers: bool = False) -> Label:
        """`Linear[n_embd, 3 * n_embd]`."""
        cls = instance.cls
        if isinstance(cls, ClassValue):
            name, values = cls.node.name, [instance.sizes.get(variable) for variable in class_variables(cls)]
        else:
            declared = self._registry.classes.get(cls.name)
            name = cls.name.rpartition(".")[2]
            values = [instance.cells.get(attribute) for attribute in (declared.shown if declared else ())]
        sizes = [self._argument(value, lens, in_numbers) for value in values]
        return _label(_bracketed(name, sizes) if sizes else [Part(name)])

    def _argument(self, value: Value, lens: Lens, in_numbers: bool) -> list[Part]:
        value = int(value) if in_numbers and isinstance(value, Sourced) else value
        if isinstance(value, tuple):
            items = [self._argument(item, lens, in_numbers) for item in value]
            if len({text_of(item) for item in items}) == 1:
                return items[0]
            return [Part("("), *_bracketed("", items, empty="")[1:-1], Part(")")]
        if isinstance(value, Opaque) and value.name and value.tensor is None:
            return [Part(value.name)]
        return dim_parts(lens.size(value), lens) if isinstance(value, int | Expr) else [_UNKNOWN]


def _agreed(ours: list[list[Part]], theirs: list[list[Part]], otherwise: list[list[Part]]) -> list[list[Part]]:
    return [a if text_of(a) == text_of(b) else c for a, b, c in zip(ours, theirs, otherwise, strict=True)]


def _union(labels: list[Label]) -> Label:
    parts = [part for index, label in enumerate(labels) for part in ((Part(" | "),) if index else ()) + label.parts]
    is_optional = len(labels) == 2 and labels[1].text == "None"
    return _label(parts, is_optional and labels[0].complete)
