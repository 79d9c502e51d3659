"""A data set as one row that stands for all. The evaluator runs this text; nothing imports it."""

import torch
from _shapelens import is_known as is_whole
from torch._drivers import Partial, is_known, new_size, open_row, unknown, unknown_number

NOT_READ = "the columns of this data set are not read"


def _names(columns):
    return [] if columns is None or not is_known(columns) else [columns] if isinstance(columns, str) else columns


def _as_tensor(value):
    is_numeric = is_known(value) and isinstance(value, (int, float, list, torch.Tensor))
    return torch.as_tensor(value) if is_numeric and not _has_text(value) else unknown(NOT_READ)


def _has_text(value):
    return _has_text(value[0]) if isinstance(value, list) else is_known(value) and isinstance(value, (str, dict))


def _as_stored(value):
    """A table keeps a tensor as nested lists."""
    return value.tolist() if is_known(value) and hasattr(value, "shape") else value


class _Rows(dict):
    """Some rows by column."""

    def __missing__(self, key):
        return [unknown(NOT_READ) for _ in range(self.count)]


class Dataset(Partial):
    def __init__(self, known=None, is_open=True, length=None, form=None):
        self._known = known if is_known(known) and isinstance(known, dict) else {}
        self._is_open = is_open
        self._length = new_size("rows", "a data set is not read") if length is None else length
        self._form = form or (None, None, None)

    @classmethod
    def from_dict(cls, mapping, *args, **options):
        """Only what all the rows surely share is kept: the type of a number, and the shape of an array's rows."""
        if not is_whole(mapping):
            return cls()
        return cls({key: _any_of(column) for key, column in mapping.items()}, False)

    @classmethod
    def from_pandas(cls, *args, **options):
        return cls()

    from_list = from_csv = from_json = from_generator = from_pandas

    def _like(self, known=None, is_open=None, keeps_rows=True):
        known, is_open = self._known if known is None else known, self._is_open if is_open is None else is_open
        return Dataset(known, is_open, self._length if keeps_rows else None, self._form)

    def __len__(self):
        return self._length

    def _row(self):
        kind, columns, _ = self._form
        known = self._known if columns is None else {key: self._known.get(key, unknown(NOT_READ)) for key in columns}
        if kind is not None:
            known = {key: _as_tensor(value) if kind == "torch" else unknown(NOT_READ) for key, value in known.items()}
        row = open_row(known, NOT_READ) if self._is_open and columns is None else {}
        row.update(known)
        return row

    def _rows(self, count):
        is_plain = self._form[0] is None
        known = {key: value for key, value in self._row().items() if is_known(key)}
        rows = _Rows(
            {key: [row for _ in range(count)] if is_plain else unknown(NOT_READ) for key, row in known.items()}
        )
        rows.count = count
        return rows

    def __getitem__(self, key):
        if is_known(key) and not isinstance(key, int):
            return self._rows(self._length)[key] if isinstance(key, str) else unknown(NOT_READ)
        transform = self._form[2]
        return self._row() if transform is None else _first_of(transform(self._rows(1)))

    def __iter__(self):
        return (self[0] for _ in range(self._length))

    def map(self, function=None, *args, batched=False, remove_columns=None, fn_kwargs=None, **options):
        if args or function is None or any(name in options for name in ("with_indices", "with_rank", "input_columns")):
            return Dataset()
        given = self._rows(new_size("rows", "this is the size of a batch of rows")) if batched else self._row()
        made = function(given, **(fn_kwargs or {}))
        made = _first_of(made) if batched else made
        if not is_known(made) or not isinstance(made, dict):
            return Dataset()
        added = {key: _as_stored(value) for key, value in made.items() if is_known(key)}
        kept = self.remove_columns(remove_columns)._known if is_known(remove_columns) and is_whole(made) else {}
        return self._like({**kept, **added}, self._is_open or not is_whole(made), not batched)

    def remove_columns(self, column_names):
        return self._like({key: value for key, value in self._known.items() if key not in _names(column_names)})

    def select_columns(self, column_names):
        return self._like({key: self._known.get(key, unknown(NOT_READ)) for key in _names(column_names)}, False)

    def rename_column(self, original_column_name, new_column_name):
        value = self._known.get(original_column_name, unknown(NOT_READ))
        return self._like({**self.remove_columns(original_column_name)._known, new_column_name: value})

    def shuffle(self, *args, **options):
        return self._like()

    def select(self, indices, *args, **options):
        return Dataset(self._known, self._is_open, len(indices), self._form)

    def filter(self, *args, **options):
        return self._like(keeps_rows=False)

    def train_test_split(self, *args, **options):
        return DatasetDict(train=self.filter(), test=self.filter())

    def set_format(self, type=None, columns=None, output_all_columns=False, **options):
        kind = "torch" if type == "pt" else "other" if options or output_all_columns else type
        self._form = (kind, _names(columns) or None, None)

    def set_transform(self, transform, *args, **options):
        self._form = (None, None, transform)

    def reset_format(self):
        self._form = (None, None, None)

    def with_format(self, *args, **options):
        other = self._like()
        other.set_format(*args, **options)
        return other

    def with_transform(self, *args, **options):
        other = self._like()
        other.set_transform(*args, **options)
        return other


def _any_of(column):
    if is_known(column) and hasattr(column, "shape"):
        return column[0].tolist() if column.ndim > 1 else unknown_number("this depends on the row")
    is_plain = is_whole(column) and isinstance(column, list) and len(column) > 0
    for kind in (str, int, float) if is_plain else ():
        if all(type(item) is kind for item in column):
            return kind(unknown_number("this depends on the row"))
    return unknown(NOT_READ)


def _first_of(rows):
    if not is_known(rows) or not isinstance(rows, dict):
        return unknown(NOT_READ)
    return {key: column[0] for key, column in rows.items()}


class DatasetDict:
    """`_other` stands for the splits that have not been asked for by name."""

    def __init__(self, splits=(), **named):
        self._splits, self._other = dict(splits, **named), None

    def __getitem__(self, name):
        if not is_known(name):
            return unknown("it is not known which split this is")
        if name not in self._splits and self._other is not None:
            self._splits[name] = self._other.filter()
        return self._splits[name]

    def __setitem__(self, name, split):
        self._splits[name] = split

    def __iter__(self):
        return iter(self.keys())

    def keys(self):
        return self._splits.keys() if self._other is None else unknown("the splits of this data set are not read")

    def __getattr__(self, method):
        def for_each(*args, **options):
            made = DatasetDict({name: getattr(part, method)(*args, **options) for name, part in self._splits.items()})
            made._other = None if self._other is None else getattr(self._other, method)(*args, **options)
            return made

        is_shared = method.startswith(("map", "remove_", "select_", "rename_", "shuffle", "filter", "set_", "with_"))
        return for_each if is_shared or method == "reset_format" else unknown(NOT_READ)


def load_dataset(path, name=None, *args, split=None, **options):
    if split is not None:
        return Dataset() if is_known(split) and isinstance(split, str) else unknown(NOT_READ)
    splits = DatasetDict()
    splits._other = Dataset()
    return splits
