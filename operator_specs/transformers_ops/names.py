"""Which functions of the package give way to written ones."""

from pathlib import Path

from operator_specs.transformers_ops import TRAINING
from shape_engine.rules import Registry

specs = Registry()
WRITTEN = "transformers._written"

for _path in (Path(__file__).parent / "written").glob("*.py"):
    specs.written_file(_path, f"{WRITTEN}.{_path.stem}")
specs.alias("transformers.AdamW", "torch.optim.AdamW")
specs.alias("transformers.HfArgumentParser", f"{WRITTEN}.arguments.HfArgumentParser")
for _name in TRAINING:
    specs.alias(f"transformers.{_name}", f"{WRITTEN}.trainer.{_name.removeprefix('Seq2Seq')}")
for _name in ("ModelHubMixin", "PyTorchModelHubMixin"):
    specs.alias(f"huggingface_hub.{_name}", f"{WRITTEN}.hub.{_name}")

_CONFIGS = ("configuration_utils.PreTrainedConfig", "configuration_utils.PretrainedConfig")
_MODEL, _AUTO_MODEL = "modeling_utils.PreTrainedModel", "models.auto.auto_factory._BaseAutoModelClass"
_LOADERS = {
    "configs.load": (*_CONFIGS, "models.auto.configuration_auto.AutoConfig"),
    "models.load": (_MODEL,),
    "models.load_auto": (_AUTO_MODEL,),
    "tokenizers.load": (
        "tokenization_utils_base.PreTrainedTokenizerBase",
        "models.auto.tokenization_auto.AutoTokenizer",
    ),
    "processors.load_extractor": (
        "image_processing_base.ImageProcessingMixin",
        "feature_extraction_utils.FeatureExtractionMixin",
        "models.auto.image_processing_auto.AutoImageProcessor",
        "models.auto.feature_extraction_auto.AutoFeatureExtractor",
    ),
    "processors.load": ("processing_utils.ProcessorMixin", "models.auto.processing_auto.AutoProcessor"),
}
_REPLACED = {f"{owner}.from_pretrained": target for target, owners in _LOADERS.items() for owner in owners}
_REPLACED |= {f"{owner}.save_pretrained": "models.save" for owner in (_MODEL, *_CONFIGS)}
_REPLACED |= {f"{owner}.to_json_string": "models.not_followed" for owner in _CONFIGS}
# To list these would be to read every architecture.
_REPLACED |= {
    f"models.auto.auto_factory._LazyAutoMapping.{name}": "models.not_followed" for name in ("keys", "values", "items")
}
_REPLACED |= {
    f"{_AUTO_MODEL}.from_config": "models.build_auto",
    f"{_MODEL}.resize_token_embeddings": "models.resize_embeddings",
    "generation.utils.GenerationMixin.generate": "tasks.generate",
    "data.data_collator.DataCollatorForLanguageModeling.torch_call": "tokenizers.collate_with_labels",
    "data.data_collator.DataCollatorForTokenClassification.torch_call": "tokenizers.collate_with_labels",
    "data.data_collator.DataCollatorForSeq2Seq.__call__": "tokenizers.collate_with_targets",
    "models.auto.auto_factory.auto_class_update": "models.documented",
    "pipelines.pipeline": "models.not_followed",
    "utils.hub.PushToHubMixin.push_to_hub": "models.not_followed",
}
for _function, _target in _REPLACED.items():
    specs.replace(f"transformers.{_function}", f"{WRITTEN}.{_target}")
