"""Adding adapters to a model. The evaluator runs this text; nothing imports it."""

from torch._drivers import is_known, placed, unknown


def get_peft_model(model, peft_config, *args, **options):
    if not is_known(peft_config) or type(peft_config).__name__ != "LoraConfig":
        return unknown("only low-rank adapters are followed")
    model.adapters = unknown("the parameters of adapters are not counted")
    return model


def prepare_model_for_kbit_training(model, *args, **options):
    return placed(model, False)
