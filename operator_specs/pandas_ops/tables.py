"""What is known of a `DataFrame` and of a `Series`, and how their instances hold it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from operator_specs.common.dtypes import BOOL
from operator_specs.common.marks import Labels, Mark, find_mark, marked
from operator_specs.numpy_ops.arrays import array, promote_all
from shape_engine.rules import Choice, Context, DType, Instance, ListValue, Many, Registry, Size, Tensor, Value

specs = Registry()
FRAME, SERIES, INDEX = "pandas.DataFrame", "pandas.Series", "pandas.Index"
Name = str | int

specs.declare_class(FRAME, shown=("shape",))
specs.declare_class(SERIES, shown=("shape",))
specs.declare_class(INDEX)
specs.alias("pandas.core.frame.DataFrame", FRAME)
specs.alias("pandas.core.series.Series", SERIES)


@dataclass(frozen=True, slots=True)
class Column:
    dtype: DType | None = None
    """None for text too."""
    labels: Labels | None = None
    is_text: bool = False
    is_full: bool = False
    """No value is missing."""
    is_scalar: bool = False
    """Each value is a number or a text, and none a list or an array."""
    is_wide: bool = False
    """It has the dtype that pandas chose on reading it."""

    def in_some_rows(self) -> Column:
        return replace(self, labels=None)

    def as_array(self, *shape: Size) -> Tensor:
        return marked(array(shape, self.dtype), self.labels, Mark.WIDE if self.is_wide and not self.dtype else None)

    @staticmethod
    def of(x: Tensor) -> Column:
        return Column(x.dtype, find_mark(x, Labels))


@dataclass(frozen=True, slots=True)
class Columns:
    named: tuple[tuple[Name, Column], ...] | None = None
    """None if the names are not known."""
    each: Column = Column()
    """What every column is like, in that case, but for those that the program has set."""
    changed: tuple[tuple[Name, Column], ...] = ()

    @property
    def names(self) -> list[Name] | None:
        return None if self.named is None else [name for name, _ in self.named]

    def get(self, name: Value) -> Column:
        if not isinstance(name, Name):
            return self.unnamed().each
        return dict(self.changed).get(name, self.each) if self.named is None else dict(self.named).get(name, Column())

    def all(self) -> list[Column]:
        return [column for _, column in self.named or (("", self.each), *self.changed)]

    def merged(self) -> Column:
        """What they are like in one array. Booleans beside numbers become objects."""
        columns = self.all()
        if len(columns) == 1:
            return columns[0]
        dtypes = {column.dtype for column in columns}
        is_certain = len(dtypes) == 1 or (BOOL not in dtypes and self.named is not None)
        return replace(self.unnamed().each, dtype=promote_all(dtypes) if is_certain else None)

    def unnamed(self) -> Columns:
        """Any of them, under any names."""
        dtypes, is_scalar = {column.dtype for column in self.all()}, all(c.is_scalar or c.dtype for c in self.all())
        is_wide = all(column.is_wide for column in self.all())
        return Columns(each=Column(dtypes.pop() if len(dtypes) == 1 else None, is_scalar=is_scalar, is_wide=is_wide))

    def each_changed(self, change: Callable[[Column], Column]) -> Columns:
        named, changed = (tuple((name, change(c)) for name, c in pairs or ()) for pairs in (self.named, self.changed))
        return Columns(None if self.named is None else named, change(self.each), changed)

    def mapped(self, **fields: Any) -> Columns:
        return self.each_changed(lambda column: replace(column, **fields))


@dataclass(frozen=True, slots=True)
class Table:
    rows: Size
    width: Size
    columns: Columns = Columns()

    def with_rows(self, rows: Size) -> Table:
        """Some of the rows, which may lack some of the classes."""
        return self if rows is self.rows else Table(rows, self.width, self.columns.mapped(labels=None))

    def with_named(self, named: Iterable[tuple[Name, Column]]) -> Table:
        """Two columns of one name are selected together, so they are as good as unnamed."""
        pairs = tuple(named)
        columns = Columns(pairs)
        width = self.width if isinstance(self.width, int) and self.width == len(pairs) else len(pairs)
        return Table(self.rows, width, columns if len(dict(pairs)) == len(pairs) else columns.unnamed())

    def as_array(self) -> Tensor:
        return self.columns.merged().as_array(self.rows, self.width)


def some_rows(ctx: Context, why: str = "the number of rows depends on data") -> Size:
    return ctx.fresh(why, low=0, name="rows")


def some_columns(ctx: Context, why: str = "the columns of the table are not known") -> Size:
    return ctx.fresh(why, name="columns")


def _columns_of(ctx: Context, owner: Instance) -> Columns:
    held = ctx.get(owner, "_columns")
    held = ctx.convert(held, Columns) if isinstance(held, Choice) else held
    return held if isinstance(held, Columns) else Columns()


def table_of(ctx: Context, frame: Instance) -> Table:
    return Table(ctx.get(frame, "_rows", Size), ctx.get(frame, "_width", Size), _columns_of(ctx, frame))


def store(ctx: Context, frame: Instance, table: Table) -> None:
    """What stays the same is not written, so that a loop which sets columns keeps what is known."""
    fields = {"_rows": table.rows, "_width": table.width, "_columns": table.columns}
    ctx.set(frame, **{name: value for name, value in fields.items() if frame.cells.get(name) != value})


def new_frame(ctx: Context, table: Table) -> Instance:
    return ctx.new(FRAME, _rows=table.rows, _width=table.width, _columns=table.columns)


def new_series(ctx: Context, length: Size, column: Column, entries: Columns | None = None) -> Instance:
    """`entries` is for a row of a table, or a statistic of each of its columns."""
    return ctx.new(SERIES, _rows=length, _width=1, _columns=Columns(each=column), _entries=entries)


def names_in(ctx: Context, value: Value) -> Sequence[Value] | None:
    """The items of a list of names, of which some may not be known. None for anything but a list."""
    is_list = isinstance(value, ListValue) or (isinstance(value, Instance) and ctx.is_instance(value, INDEX))
    return ctx.items(value) if is_list else None


def known_names(items: Sequence[Value] | None) -> list[Name] | None:
    names = [item for item in items or () if isinstance(item, Name) and not isinstance(item, bool)]
    return names if items is not None and len(names) == len(items) else None


def new_index(ctx: Context, width: Size, names: Sequence[Name] | None) -> Instance:
    unnamed = (Many((ctx.unknown("the name of this column is not known"),), width),)
    return ctx.new(INDEX, _names=unnamed if names is None else tuple(names), _rows=width)
