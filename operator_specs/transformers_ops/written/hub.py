"""The bases with which other libraries publish their models. The evaluator runs this text; nothing imports it."""


class ModelHubMixin:
    def __init_subclass__(cls, **card):
        pass

    def save_pretrained(self, *args, **options):
        pass

    def push_to_hub(self, *args, **options):
        pass


class PyTorchModelHubMixin(ModelHubMixin):
    pass
