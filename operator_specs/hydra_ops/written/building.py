"""`hydra.utils`. The evaluator runs this text; nothing imports it."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec

from _shapelens import is_known, unknown
from omegaconf import OmegaConf
from omegaconf.base import Container, ListConfig, _container, _keys, _merged, _Open, _plain, _wrapped


def get_object(path):
    if not is_known(path) or not isinstance(path, str):
        return path
    name, *parts = path.split(".")
    while len(parts) > 1 and find_spec(f"{name}.{parts[0]}") is not None and parts[0].islower():
        name = f"{name}.{parts.pop(0)}"
    found = import_module(name)
    for part in parts:
        found = getattr(found, part)
    return found


def get_class(path):
    return get_object(path)


def get_method(path):
    return get_object(path)


def to_absolute_path(path):
    return path


def instantiate(config, *args, **kwargs):
    if not is_known(config) or config is None:
        return config
    parent = config._parent if isinstance(config, Container) else None
    content = _plain(config)
    if isinstance(content, dict):
        for key, value in kwargs.items():
            is_config = is_known(value) and isinstance(value, (dict, Container))
            content = _merged(content, {key: _plain(value)}) if is_config else {**content, key: value}
    return _built(_wrapped(content, parent), args, "none", 0)


def call(config, *args, **kwargs):
    return instantiate(config, *args, **kwargs)


def _built(node, args, convert, depth):
    if not is_known(node) or not isinstance(node, Container):
        return node
    if depth > 8:
        return unknown("this config is nested too deeply")
    if isinstance(node, ListConfig):
        items = [_built(item, (), convert, depth + 1) for item in node]
        return _wrapped(items, node._parent) if convert == "none" else items
    if _Open in node._content:
        return node._content[_Open]
    convert, is_recursive = node.get("_convert_", convert), node.get("_recursive_", True)

    def argument(value):
        if is_recursive:
            return _built(value, (), convert, depth + 1)
        return value if convert == "none" else _container(value, True, False, 0)

    special = ("_target_", "_convert_", "_recursive_", "_args_", "_partial_")
    is_partial = node.get("_partial_", False)
    keys = [key for key in _keys(node._content) if key not in special]
    given = {key: argument(node[key]) for key in keys if not (is_partial and OmegaConf.is_missing(node, key))}
    if "_target_" not in node._content:
        return _wrapped(given, node._parent) if convert == "none" else given
    target, args = get_object(node["_target_"]), args or [argument(item) for item in node.get("_args_", ())]
    return partial(target, *args, **given) if is_partial else target(*args, **given)
