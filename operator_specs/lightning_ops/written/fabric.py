"""What `Fabric` does to shapes. The evaluator runs this text; nothing imports it."""

import torch
from torch._drivers import Partial, is_known, placed, precision_context, prepared, unknown, unknown_number


class Fabric(Partial):
    def __init__(self, *, precision=None, **options):
        self._keeps_precision = is_known(precision) and precision in (None, 32, "32", "32-true")
        self.device = torch.device(unknown())
        self.world_size = unknown_number()

    def launch(self, function=None, *args, **kwargs):
        return None if function is None else function(self, *args, **kwargs)

    def setup(self, module, *optimizers, scheduler=None, **options):
        module = placed(module, self._keeps_precision)
        others = optimizers if scheduler is None else (*optimizers, scheduler)
        return (module, *others) if others else module

    def setup_module(self, module, *args, **options):
        return placed(module, self._keeps_precision)

    def setup_dataloaders(self, *values, **options):
        found = tuple([prepared(value, True) for value in values])
        return found[0] if len(found) == 1 else found

    def to_device(self, obj):
        return placed(obj)

    def autocast(self, *args, **options):
        return precision_context(self._keeps_precision)

    def backward(self, *args, **options):
        pass

    setup_optimizers = setup_dataloaders
    init_module = init_tensor = no_backward_sync = rank_zero_first = autocast
    print = log = log_dict = barrier = seed_everything = save = backward
