"""The functions of OmegaConf. The evaluator runs this text; nothing imports it."""

import sys
from contextlib import nullcontext

from _shapelens import is_known
from omegaconf import _read
from omegaconf.base import (
    Container,
    DictConfig,
    ListConfig,
    _container,
    _from_dotlist,
    _keys,
    _merged,
    _nested,
    _Open,
    _plain,
    _Resolvers,
    _select,
    _wrapped,
)


class OmegaConf:
    @staticmethod
    def create(obj=_Open, parent=None, flags=None):
        is_text = is_known(obj) and isinstance(obj, str)
        return _wrapped({} if obj is _Open else _read(obj) if is_text else _plain(obj), parent)

    @staticmethod
    def structured(obj, parent=None, flags=None):
        return _wrapped(_plain(obj), parent)

    @staticmethod
    def load(file_):
        content = _read(open(file_) if is_known(file_) and isinstance(file_, str) else file_)
        return _wrapped({} if is_known(content) and content is None else content, None)

    @staticmethod
    def from_dotlist(dotlist):
        return _from_dotlist(dotlist)

    @staticmethod
    def from_cli(args_list=None):
        return OmegaConf.from_dotlist(sys.argv[1:] if args_list is None else args_list)

    @staticmethod
    def merge(*configs):
        content = _plain(configs[0])
        for config in configs[1:]:
            content = _merged(content, _plain(config))
        return _wrapped(content, None)

    @staticmethod
    def unsafe_merge(*configs):
        return OmegaConf.merge(*configs)

    @staticmethod
    def update(cfg, key, value=None, *, merge=True, force_add=False):
        if not merge:
            cfg.merge_with(_nested(key, None))
        cfg.merge_with(_nested(key, value))

    @staticmethod
    def select(cfg, key, *, default=None, **options):
        return _select(cfg, key, default, [32])

    @staticmethod
    def to_container(cfg, *, resolve=False, **options):
        return _container(cfg, resolve, False, 0)

    @staticmethod
    def to_object(cfg):
        return _container(cfg, True, True, 0)

    @staticmethod
    def resolve(cfg):
        if is_known(cfg) and isinstance(cfg, DictConfig):
            cfg.merge_with(_container(cfg, True, False, 0))

    @staticmethod
    def masked_copy(conf, keys):
        wanted = [keys] if isinstance(keys, str) else keys
        return _wrapped({key: _plain(conf._content[key]) for key in _keys(conf._content) if key in wanted}, None)

    @staticmethod
    def register_new_resolver(name, resolver, **options):
        _Resolvers.by_name[name] = resolver

    @staticmethod
    def has_resolver(name):
        return name in _Resolvers.by_name

    @staticmethod
    def is_missing(cfg, key):
        return key in cfg._content and cfg._content[key] == "???"

    @staticmethod
    def is_config(obj):
        return isinstance(obj, Container)

    @staticmethod
    def is_dict(obj):
        return isinstance(obj, DictConfig)

    @staticmethod
    def is_list(obj):
        return isinstance(obj, ListConfig)

    @staticmethod
    def to_yaml(cfg, **options):
        return str(cfg)

    @staticmethod
    def save(config, f, resolve=False):
        open(f, "w")

    @staticmethod
    def set_struct(conf, value):
        return None

    @staticmethod
    def set_readonly(conf, value):
        return None


def open_dict(config):
    return nullcontext(config)


def read_write(config):
    return nullcontext(config)


def II(interpolation):
    return "${" + interpolation + "}"


def SI(interpolation):
    return interpolation
