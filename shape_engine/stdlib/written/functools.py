"""The parts of `functools` that are plain Python. The evaluator runs this text; nothing imports it."""

from functools import update_wrapper

from _shapelens import is_key


def _cached(function):
    results = {}

    def wrapper(*args, **kwargs):
        key = (args, tuple(kwargs.items()))
        if not is_key(key):
            return function(*args, **kwargs)
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    wrapper.cache_clear = results.clear
    return update_wrapper(wrapper, function)


def partialmethod(function, *first, **named):
    return lambda self, *args, **kwargs: function(self, *first, *args, **{**named, **kwargs})


def cmp_to_key(compare):
    return lambda value: _Key(value, compare)


class _Key:
    def __init__(self, value, compare):
        self.value, self.compare = value, compare

    def __lt__(self, other):
        return self.compare(self.value, other.value) < 0


def total_ordering(cls):
    own = cls.__dict__

    def less(a, b):
        if "__lt__" in own:
            return own["__lt__"](a, b)
        if "__le__" in own:
            return own["__le__"](a, b) and a != b
        return not own["__ge__"](a, b) if "__ge__" in own else not own["__gt__"](a, b) and a != b

    derived = {
        "__lt__": less,
        "__le__": lambda a, b: less(a, b) or a == b,
        "__gt__": lambda a, b: not less(a, b) and a != b,
        "__ge__": lambda a, b: not less(a, b),
    }
    for name, method in derived.items():
        if name not in own:
            setattr(cls, name, method)
    return cls
