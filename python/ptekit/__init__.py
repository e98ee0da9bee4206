"""PyTorch and TensorFlow Lite models as Cortex-M firmware, from Python.

    model = ptekit.load("kws.tflite", target="cortex-m4")
    y = model(x)
    model.evaluate(xs, labels).accuracy

The work is done by the ptekit program. Only `export` and `prepare_qat` need PyTorch.
"""

from ._program import Error
from ._pytorch import export, prepare_qat
from .model import Model, Tensor, load
from .reports import Evaluation, Profile, Report

__all__ = [
    "Error",
    "Evaluation",
    "Model",
    "Profile",
    "Report",
    "Tensor",
    "export",
    "load",
    "prepare_qat",
]
