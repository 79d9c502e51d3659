"""The config of a checkpoint. The evaluator runs this text; nothing imports it."""

from torch._drivers import Partial, is_known, unknown, unknown_number
from transformers._written.checkpoints import is_whole_program, named_size, settings
from transformers.configuration_utils import PretrainedConfig
from transformers.models.auto.configuration_auto import CONFIG_MAPPING

SIZES = {
    "hidden_size": ("hidden_size", "d_model", "n_embd", "dim"),
    "vocab_size": ("vocab_size",),
    "num_labels": ("num_labels",),
    "num_hidden_layers": ("num_hidden_layers",),
}
"""The fields that nearly every architecture has, each with its usual names."""
NO_FIELDS = (
    *("cache_dir", "force_download", "local_files_only", "token", "use_auth_token", "revision", "subfolder"),
    *("proxies", "trust_remote_code", "dtype", "torch_dtype", "attn_implementation", "return_unused_kwargs"),
)


class AnyConfig(Partial):
    """The config of an architecture that is not known, or not read."""

    def __init__(self, checkpoint, saved, given):
        self._checkpoint, self._saved, self._given = checkpoint, saved, given
        known = {**(saved or {}), **given}
        for key, value in known.items():
            setattr(self, key, value)
        if "id2label" in known and "num_labels" not in given:
            known["num_labels"] = len(known["id2label"])
        for field, names in SIZES.items():
            found = [known[name] for name in names if name in known]
            size = found[0] if found else named_size(checkpoint, field)
            for name in names:
                setattr(self, name, known.get(name, size))
        self._initial = dict(vars(self))

    def changes(self):
        """What the program has set."""
        later = {key: value for key, value in vars(self).items() if value is not self._initial.get(key, self._initial)}
        return {**self._given, **later}


def fields_in(options):
    return {key: value for key, value in options.items() if is_known(key) and key not in NO_FIELDS}


def _is_size(value):
    return is_known(value) and isinstance(value, int) and not isinstance(value, bool)


def _name_sizes(config, checkpoint, prefix, given):
    """A checkpoint need not have any of the numbers that its class has by default."""
    aliases = type(config).attribute_map
    kept = [aliases.get(key, key) for key in given]
    for key, value in list(vars(config).items()):
        if key in kept or key.startswith("_") or not is_known(value):
            continue
        if key.endswith(("_id", "_index")):
            setattr(config, key, unknown_number("this depends on the checkpoint"))
        elif _is_size(value) and value > 0:
            setattr(config, key, named_size(checkpoint, prefix + key))
        elif isinstance(value, (list, tuple)) and value and all(_is_size(item) for item in value):
            setattr(config, key, [named_size(checkpoint, f"{prefix}{key}[{i}]") for i in range(len(value))])
        elif isinstance(value, PretrainedConfig):
            _name_sizes(value, checkpoint, f"{prefix}{key}.", ())
    if "num_labels" not in given and "id2label" not in given:
        label = str(unknown("the labels of this checkpoint are not known"))
        config.id2label = dict.fromkeys(range(named_size(checkpoint, "num_labels")), label)


def of_class(cls, checkpoint, saved, given):
    """The config, and the arguments that are no fields of it."""
    if saved is None:
        config, others = cls.from_dict({}, return_unused_kwargs=True, **given)
        _name_sizes(config, checkpoint, "", given)
        return config, others
    parts = [part for part in saved.values() if isinstance(part, dict) and part.get("model_type") == cls.model_type]
    if saved.get("model_type", cls.model_type) != cls.model_type:
        saved = parts[0] if parts else saved.get(getattr(cls, "base_config_key", ""), saved)
    return cls.from_dict(dict(saved), return_unused_kwargs=True, **given)


def class_of(saved):
    """None for an architecture that is not known, such as one that comes with its own code."""
    kind = None if saved is None or "auto_map" in saved else saved.get("model_type")
    if not isinstance(kind, str) or not is_whole_program():
        return None
    return CONFIG_MAPPING[kind] if kind in CONFIG_MAPPING else None


def load(cls, pretrained_model_name_or_path, **options):
    saved = settings(pretrained_model_name_or_path, "config.json", options)
    cls = class_of(saved) if cls.__name__ == "AutoConfig" or not is_whole_program() else cls
    if cls is None:
        config, others = AnyConfig(pretrained_model_name_or_path, saved, fields_in(options)), unknown()
    else:
        config, others = of_class(cls, pretrained_model_name_or_path, saved, fields_in(options))
    return (config, others) if options.get("return_unused_kwargs") is True else config
