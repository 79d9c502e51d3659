"""What a training script calls around its model: optimisers, devices, processes, files and switches."""

from operator_specs.common.dtypes import CPU, UINT8
from operator_specs.common.names import under
from operator_specs.common.scalars import unknown_flag
from shape_engine.rules import Context, Instance, Opaque, Registry, Tensor, Value

specs = Registry()

_AT_RUN_TIME = "this depends on where and how the code is run"
_OPTIMIZER, _SCHEDULER, _SCALER = under("torch", "optim.Optimizer optim.lr_scheduler.LRScheduler amp.GradScaler")
_SUBCLASSES = {
    _OPTIMIZER: under(
        "torch.optim",
        "ASGD Adadelta Adafactor Adagrad Adam AdamW Adamax LBFGS Muon NAdam RAdam RMSprop Rprop SGD SparseAdam",
    ),
    _SCHEDULER: under(
        "torch.optim.lr_scheduler",
        "ChainedScheduler ConstantLR CosineAnnealingLR CosineAnnealingWarmRestarts CyclicLR ExponentialLR LambdaLR "
        "LinearLR MultiStepLR MultiplicativeLR OneCycleLR PolynomialLR ReduceLROnPlateau SequentialLR StepLR",
    ),
    _SCALER: ["torch.cuda.amp.GradScaler"],
}
for _base, _names in _SUBCLASSES.items():
    specs.declare_class(_base)
    for _name in _names:
        specs.declare_class(_name, base=_base)
specs.alias("torch.optim.optimizer.Optimizer", _OPTIMIZER)
specs.alias("torch.optim.lr_scheduler._LRScheduler", _SCHEDULER)
specs.alias("torch.GradScaler", _SCALER)


@specs.rule(
    *under(_OPTIMIZER, "__init__ add_param_group load_state_dict zero_grad"),
    *under(_SCHEDULER, "__init__ load_state_dict step"),
    *under(_SCALER, "__init__ load_state_dict unscale_ update"),
    *under("torch", "set_float32_matmul_precision set_num_interop_threads set_num_threads set_printoptions"),
    *under("torch", "use_deterministic_algorithms autograd.backward"),
    *under("torch.cuda", "empty_cache reset_peak_memory_stats set_device set_rng_state synchronize"),
    *under("torch.distributed", "destroy_process_group init_process_group"),
    *under("torch", "_C._log_api_usage_once _dynamo.mark_static_address utils._pytree.register_pytree_node"),
    *under("torch.mps", "empty_cache synchronize"),
)
def effect(ctx: Context, *args: Value, **options: Value) -> None:
    """These change no tensor's shape, dtype or device."""


@specs.rule(
    *under(_OPTIMIZER, "state_dict step"),
    *under(_SCHEDULER, "get_last_lr state_dict"),
    *under(_SCALER, "state_dict step"),
    *under("torch", "get_device_module get_float32_matmul_precision autograd.set_detect_anomaly onnx.export"),
    *under("torch.profiler", "profile record_function schedule tensorboard_trace_handler"),
    *under("torch.cuda", "Event Stream stream"),
    *under("torch.cuda", "current_stream get_device_capability get_device_name get_device_properties"),
    *under("torch.distributed", "all_gather all_gather_into_tensor all_gather_object all_reduce all_to_all barrier"),
    *under("torch.distributed", "all_to_all_single broadcast broadcast_object_list new_group reduce"),
)
def state(ctx: Context, *args: Value, **options: Value) -> Opaque:
    return ctx.unknown(_AT_RUN_TIME)


@specs.rule("torch.hub.load", "torch.hub.load_state_dict_from_url")
def load(ctx: Context, *args: Value, **options: Value) -> Opaque:
    return ctx.unknown("what a file holds is not known. Annotate the variable to give it a shape")


@specs.rule(
    *under("torch", "are_deterministic_algorithms_enabled is_anomaly_enabled is_storage backends.mps.is_built"),
    *under("torch", "accelerator.is_available backends.cudnn.is_available mps.is_available"),
    *under("torch.distributed", "is_available is_initialized"),
)
def question(ctx: Context, *args: Value, **options: Value) -> Opaque:
    return unknown_flag(ctx, _AT_RUN_TIME)


@specs.rule(
    f"{_SCALER}.get_scale",
    *under("torch", "get_num_interop_threads get_num_threads initial_seed"),
    *under("torch.cuda", "current_device device_count max_memory_allocated memory_allocated memory_reserved"),
    *under("torch.distributed", "get_rank get_world_size"),
)
def number(ctx: Context, *args: Value, **options: Value) -> Opaque:
    return ctx.number(_AT_RUN_TIME)


@specs.rule("torch.get_rng_state", "torch.cuda.get_rng_state")
def get_rng_state(ctx: Context, device: Value = None) -> Tensor:
    return Tensor((ctx.fresh(_AT_RUN_TIME),), UINT8, CPU)


@specs.rule(f"{_SCALER}.scale")
def scale(ctx: Context, self: Instance, outputs: Tensor) -> Tensor:
    return Tensor(outputs.shape, None, outputs.device)
