"""The long paths by which people import layers and helpers. Each submodule stands for the package that exports it."""

from operator_specs.nn.layers import NN
from shape_engine.rules import Registry

specs = Registry()
_LAYER_MODULES = (
    "activation adaptive batchnorm channelshuffle container conv distance dropout flatten fold instancenorm linear "
    "loss module normalization padding pixelshuffle pooling rnn sparse transformer upsampling"
)

specs.alias(f"{NN}.modules", NN)
for _name in _LAYER_MODULES.split():
    specs.alias(f"{NN}.{_name}", NN)
for _name in ("clip_grad", "convert_parameters", "fusion", "init", "memory_format"):
    specs.alias(f"{NN}.utils.{_name}", f"{NN}.utils")
for _name in ("weight_norm", "spectral_norm"):
    for _function in (_name, f"remove_{_name}"):
        specs.alias(f"{NN}.utils.{_name}.{_function}", f"{NN}.utils.{_function}")
