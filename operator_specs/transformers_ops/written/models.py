"""Building the model of a checkpoint, without its weights. The evaluator runs this text; nothing imports it."""

import copy
import inspect

import torch
from torch._drivers import is_known, placed, unknown
from transformers._written.checkpoints import is_whole_program, overwrite, settings
from transformers._written.configs import AnyConfig, class_of, fields_in, of_class
from transformers._written.tasks import AnyModel, is_task


def _loaded(model, saved, options):
    """Whether weights keep the dtype that they were saved in depends on the release."""
    asked = options.get("dtype", options.get("torch_dtype"))
    stored = None if saved is None else saved.get("dtype", saved.get("torch_dtype"))
    is_moved = "device_map" in options or "quantization_config" in options
    if is_known(asked) and isinstance(asked, torch.dtype) and not is_moved:
        model.to(asked)
    elif is_moved or stored != "float32" or not is_known(asked) or asked not in (None, "auto"):
        placed(model, False)
    model.eval()
    return model


def _any_model(task, checkpoint, saved, config, options):
    if not is_task(task):
        return unknown("the architecture of this checkpoint is not known")
    return AnyModel(task, AnyConfig(checkpoint, saved, fields_in(options)) if config is None else config)


def _task_of(cls):
    """Only the package's own classes keep to what their names say."""
    name, stem = cls.__name__, cls.__module__.rpartition(".modeling_")[2].replace("_", "")
    if not cls.__module__.startswith("transformers.") or not name.lower().startswith(stem):
        return None
    return name[len(stem) :].replace("LMHeadModel", "ForCausalLM").removeprefix("Model")


def _built(cls, checkpoint, saved, args, config, options):
    others = fields_in(options)
    if config is None:
        config, others = of_class(cls.config_class, checkpoint, saved, others)
    elif not is_known(config):
        config = of_class(cls.config_class, checkpoint, None, {})[0]
    elif isinstance(config, AnyConfig):
        config = of_class(cls.config_class, config._checkpoint, config._saved, config.changes())[0]
    else:
        config = copy.deepcopy(config)
    parameters = inspect.signature(cls.__init__).parameters
    taken = {key: value for key, value in others.items() if key in parameters}
    return _loaded(cls(config, *args, **taken), saved, options)


def load(cls, pretrained_model_name_or_path, *args, config=None, **options):
    checkpoint = pretrained_model_name_or_path
    saved = settings(checkpoint, "config.json", options)
    if is_known(config) and isinstance(config, str):
        saved, config = settings(config, "config.json", options), None
    if not is_whole_program():
        return _any_model(_task_of(cls), checkpoint, saved, config, options)
    return _built(cls, checkpoint, saved, args, config, options)


def _class_for(auto, config_class):
    found = auto._model_mapping[config_class] if config_class in auto._model_mapping else None
    return None if found is None or not is_known(found) or isinstance(found, (list, tuple)) else found


def load_auto(cls, pretrained_model_name_or_path, *args, config=None, **options):
    checkpoint = pretrained_model_name_or_path
    saved = settings(checkpoint, "config.json", options)
    if config is None:
        config_class = class_of(saved)
    else:
        config_class = type(config) if is_known(config) and not isinstance(config, AnyConfig) else None
    found = _class_for(cls, config_class) if config_class is not None and is_whole_program() else None
    if found is None:
        return _any_model(cls.__name__.removeprefix("AutoModel"), checkpoint, saved, config, options)
    if config is not None and found.config_class is not config_class:
        config = config.get_text_config()
    return _built(found, checkpoint, saved, args, config, options)


def build_auto(cls, config, **options):
    is_read = is_known(config) and not isinstance(config, AnyConfig) and is_whole_program()
    found = _class_for(cls, type(config)) if is_read else None
    if found is None:
        return _any_model(cls.__name__.removeprefix("AutoModel"), None, None, config, options)
    return found._from_config(config if found.config_class is type(config) else config.get_text_config(), **options)


def resize_embeddings(self, new_num_tokens=None, pad_to_multiple_of=None, mean_resizing=True):
    embedding, head = self.get_input_embeddings(), self.get_output_embeddings()
    if new_num_tokens is None and pad_to_multiple_of is None:
        return embedding
    count = embedding.num_embeddings if new_num_tokens is None else new_num_tokens
    count = count if pad_to_multiple_of is None else -(-count // pad_to_multiple_of) * pad_to_multiple_of
    is_tied = getattr(self.config, "tie_word_embeddings", False)
    embedding.weight = torch.nn.Parameter(embedding.weight.new_empty(count, embedding.weight.shape[1]))
    embedding.num_embeddings = self.vocab_size = self.config.get_text_config().vocab_size = count
    if head is not None:
        weight = head.weight.new_empty(count, head.weight.shape[1])
        head.weight, head.out_features = embedding.weight if is_tied else torch.nn.Parameter(weight), count
        if head.bias is not None:
            head.bias = torch.nn.Parameter(weight.new_empty(count))
            self.adjusted = unknown("another layer may share the bias of the head")
    return embedding


def save(self, save_directory, *args, **options):
    overwrite(save_directory)


def not_followed(*args, **options):
    return unknown("this part of transformers is not followed")


def documented(cls, *args, **options):
    return cls
