"""OmegaConf's configs, which are windows on plain dicts and lists. The evaluator runs this text; nothing imports it."""

import os
import sys
from collections.abc import MutableMapping, Sequence

from _shapelens import declarations, is_known, option, unknown
from omegaconf import _read


class _Open:
    """The key that marks a dict which may have more entries. Its value says why they are not known."""


class _Schema:
    """The key under which a dict keeps the dataclass that it was made from."""


class _Resolvers:
    by_name = {}


def _keys(table):
    return [key for key in table if key is not _Open and key is not _Schema]


def _plain(value, key=""):
    """A copy in plain dicts and lists."""
    if not is_known(value):
        return unknown("these entries are not known", value)
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Container):
        return _plain(value._content)
    if isinstance(value, dict):
        return {name: item if name is _Schema else _plain(item) for name, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    cls = value if isinstance(value, type) else type(value)
    fields = declarations(cls)
    return value if fields is None else _structured(value, cls, fields, key)


def _structured(value, cls, fields, key):
    table = {_Schema: cls}
    for field in fields:
        if value is not cls:
            item = getattr(value, field.name)
        else:
            item = field.default if field.has_default else "???" if declarations(field.kind) is None else field.kind
        table[field.name] = option(_plain(item, f"{key}{field.name}."), key + field.name, field.site)
    return table


def _merged(old, new):
    """`new` is plain, and is used up."""
    if not is_known(new):
        return {_Open: new} if is_known(old) and isinstance(old, dict) else new
    if not isinstance(new, dict):
        return old if new == "???" else new
    if _Open in new:
        old = new[_Open]
    if not is_known(old):
        old = {_Open: old}
    if not isinstance(old, dict):
        return new
    for key, item in new.items():
        old[key] = _merged(old[key], item) if key in old else _merged(old[_Open], item) if _Open in old else item
    return old


def _nested(key, value):
    for part in reversed(key.split(".") if key else []):
        value = {part: value}
    return value


def _given(key, text):
    """A value from the command line."""
    return option(_read(text), key)


def _from_dotlist(dotlist):
    if not is_known(dotlist) or not all([is_known(word) for word in dotlist]):
        return unknown("these arguments are not known")
    content = {}
    for word in dotlist:
        key, _, text = word.partition("=")
        content = _merged(content, _nested(key, _given(key, text)))
    return _wrapped(content, None)


def _wrapped(value, parent):
    if not is_known(value) or not isinstance(value, (dict, list)):
        return value
    config = object.__new__(DictConfig if isinstance(value, dict) else ListConfig)
    config.__dict__.update(_content=value, _parent=parent)
    return config


def _select(config, key, default, fuel):
    parts = key.replace("[", ".").replace("]", "").split(".") if key else []
    for part in parts:
        if not is_known(config):
            return config
        if isinstance(config, ListConfig) and part.isdigit() and int(part) < len(config._content):
            config = config._value(config._content[int(part)], fuel)
        elif isinstance(config, DictConfig) and (part in config._content or _Open in config._content):
            config = config._value(config._content[part if part in config._content else _Open], fuel)
        else:
            return default
    return config


def _interpolated(config, text, fuel):
    """`fuel` holds how many more interpolations may be followed, since they can be circular."""
    while "${" in text:
        start = text.rfind("${")
        end = text.find("}", start)
        fuel[0] -= 1
        if end < 0 or fuel[0] < 0 or text[start - 1 : start] == "\\":
            return unknown("this interpolation is not understood")
        value = _referred(config, text[start + 2 : end].strip(), fuel)
        if (start == 0 and end == len(text) - 1) or not is_known(value):
            return value
        text = text[:start] + str(value) + text[end + 1 :]
        if not is_known(text):
            return text
    return text


def _referred(config, key, fuel, *default):
    if ":" in key:
        name, _, rest = key.partition(":")
        if "[" in rest or "{" in rest:
            return unknown(f"these arguments of the resolver `{name}` are not understood")
        return _resolved(config, name, [_read(part.strip()) for part in rest.split(",") if rest], fuel)
    dots = len(key) - len(key.lstrip("."))
    while config._parent is not None and dots != 1:
        config, dots = config._parent, dots - 1
    return _select(config, key.lstrip("."), default[0] if default else unknown(f"the config has no `{key}`"), fuel)


def _resolved(config, name, arguments, fuel):
    if name in _Resolvers.by_name:
        return _wrapped(_Resolvers.by_name[name](*arguments), config)
    if name == "oc.select":
        return _referred(config, arguments[0], fuel, arguments[1] if len(arguments) > 1 else None)
    if name == "oc.env" and len(arguments) == 2:
        return os.getenv(arguments[0], None if arguments[1] is None else str(arguments[1]))
    if name == "oc.decode" and arguments:
        return _wrapped(arguments[0], config)
    return unknown(f"it is not known what the resolver `{name}` gives")


class Container:
    def __init__(self, content, *args, **kwargs):
        self.__dict__.update(_content=_plain(content), _parent=None)

    def _value(self, held, fuel=None):
        if not is_known(held) or not isinstance(held, str):
            return _wrapped(held, self)
        if held == "???":
            return unknown("the config leaves this value to the command line")
        return _interpolated(self, held, fuel or [32]) if "${" in held else held

    def __eq__(self, other):
        return _container(self, True, False, 0) == _container(other, True, False, 0)

    def __str__(self):
        return unknown("this string is not known")

    def __deepcopy__(self, memo):
        return self.copy()

    def copy(self):
        return _wrapped(_plain(self._content), self._parent)


class DictConfig(Container, MutableMapping):
    def __getitem__(self, key):
        if key not in self._content and _Open in self._content:
            return self._content[_Open]
        return self._value(self._content[key])

    def __getattr__(self, key):
        if key not in self._content and _Open not in self._content:
            raise AttributeError(key)
        return self[key]

    def __setitem__(self, key, value):
        self._content[key] = _plain(value)

    def __setattr__(self, key, value):
        self._content[key] = _plain(value)

    def __delitem__(self, key):
        del self._content[key]

    def __delattr__(self, key):
        del self._content[key]

    def __contains__(self, key):
        if key not in self._content:
            return _Open in self._content and bool(self._content[_Open])
        return not (is_known(self._content[key]) and self._content[key] == "???")

    def __iter__(self):
        return iter(self.keys())

    def __len__(self):
        return len(self.keys())

    def __bool__(self):
        return len(_keys(self._content)) > 0 or (_Open in self._content and bool(self._content[_Open]))

    def keys(self):
        return self._content[_Open] if _Open in self._content else _keys(self._content)

    def items(self):
        return [(key, self[key]) for key in self.keys()]

    def values(self):
        return [self[key] for key in self.keys()]

    def get(self, key, default_value=None):
        return self[key] if _Open in self._content or key in self else default_value

    def pop(self, key, default=None):
        value = self.get(key, default)
        self._content.pop(key, None)
        return value

    def merge_with(self, *others):
        for other in others:
            merged = _merged(dict(self._content), _plain(other))
            self._content.clear()
            self._content.update(merged)

    def merge_with_dotlist(self, dotlist):
        self.merge_with(_from_dotlist(dotlist))

    def merge_with_cli(self):
        self.merge_with(_from_dotlist(sys.argv[1:]))


class ListConfig(Container, Sequence):
    def __getitem__(self, index):
        return self._value(self._content[index])

    def __setitem__(self, index, value):
        self._content[index] = _plain(value)

    def __len__(self):
        return len(self._content)

    def __iter__(self):
        return iter([self._value(item) for item in self._content])

    def __add__(self, other):
        return _wrapped(self._content + _plain(list(other)), self._parent)

    def __radd__(self, other):
        return _wrapped(_plain(list(other)) + self._content, self._parent)

    def append(self, item):
        self._content.append(_plain(item))

    def extend(self, items):
        self._content.extend(_plain(list(items)))

    def insert(self, index, item):
        self._content.insert(index, _plain(item))

    def pop(self, index=-1):
        return self._value(self._content.pop(index))


def _container(config, resolve, builds, depth):
    if not is_known(config) or not isinstance(config, Container):
        return config
    if depth > 12:
        return unknown("this config is nested too deeply")
    content = config._content

    def item(held):
        return _container(config._value(held) if resolve else _wrapped(held, config), resolve, builds, depth + 1)

    if isinstance(config, ListConfig):
        return [item(held) for held in content]
    table = dict(content[_Open]) if _Open in content else {}
    for key in _keys(content):
        table[key] = item(content[key])
    return content[_Schema](**table) if builds and _Schema in content else table
