"""What an `Accelerator` does to shapes. The evaluator runs this text; nothing imports it."""

from contextlib import nullcontext

import torch
from torch._drivers import Partial, is_known, placed, precision_context, prepared, unknown, unknown_number


def _with_any_size(value, dim):
    if not is_known(value):
        return unknown("it is not known what is gathered")
    if isinstance(value, dict):
        return {key: _with_any_size(item, dim) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return type(value)([_with_any_size(item, dim) for item in value])
    if not isinstance(value, torch.Tensor) or value.ndim == 0:
        return unknown("this depends on the number of processes")
    shape = list(value.shape)
    shape[dim] = unknown_number("this size depends on the number of processes")
    return value.new_empty(shape)


class Accelerator(Partial):
    def __init__(self, device_placement=True, split_batches=False, mixed_precision=None, *args, **options):
        self._keeps_precision = mixed_precision is None or mixed_precision == "no"
        self.device = torch.device(unknown())
        self.num_processes = unknown_number()

    def prepare(self, *values, device_placement=None):
        found = tuple([prepared(value, self._keeps_precision) for value in values])
        return found[0] if len(found) == 1 else found

    def prepare_model(self, model, *args, **options):
        return placed(model, self._keeps_precision)

    def prepare_data_loader(self, data_loader, *args, **options):
        return prepared(data_loader, True)

    def unwrap_model(self, model, *args, **options):
        return model

    def get_state_dict(self, model, unwrap=True):
        return model.state_dict()

    def gather(self, tensor):
        return _with_any_size(tensor, 0)

    def gather_for_metrics(self, input_data, use_gather_object=False):
        return _with_any_size(input_data, 0)

    def pad_across_processes(self, tensor, dim=0, pad_index=0, pad_first=False):
        return _with_any_size(tensor, dim)

    def reduce(self, tensor, reduction="sum", scale=1.0):
        return tensor

    def autocast(self, autocast_handler=None):
        return precision_context(self._keeps_precision)

    def accumulate(self, *models):
        return nullcontext()

    def backward(self, *args, **options):
        pass

    prepare_optimizer = prepare_scheduler = unwrap_model
    no_sync = main_process_first = local_main_process_first = accumulate
    print = log = init_trackers = end_training = wait_for_everyone = save_state = load_state = backward
