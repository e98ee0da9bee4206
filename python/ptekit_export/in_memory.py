"""The entry points for a module that is in memory already, as in a notebook."""

import copy
import tempfile
from pathlib import Path
from typing import Any

import torch

from . import pipeline
from .errors import ExportError, Failure, explained
from .model import Definition, captured
from .quantizer.training import Trainable
from .request import Request
from .sources import Sources


def _own_copy(module: object) -> torch.nn.Module:
    """The export freezes a module and sets it to eval, and the user may want to train on."""
    if not isinstance(module, torch.nn.Module):
        raise ExportError(
            Failure.BAD_INPUT, f"expected a torch.nn.Module, not a {type(module).__name__}"
        )
    if isinstance(module, Trainable):
        return module
    with explained(Failure.BAD_INPUT, "the model cannot be copied"):
        return copy.deepcopy(module).cpu()


def export_module(
    module: object,
    example: object,
    samples: Any,  # noqa: ANN401
    **fields: Any,  # noqa: ANN401
) -> tuple[bytes, pipeline.Report]:
    """`fields` are those of a Request."""
    definition = Definition(_own_copy(module), example, () if samples is None else samples)
    with tempfile.TemporaryDirectory() as folder:
        request = Request(type(module).__name__, str(Path(folder, "model.pte")), **fields)
        report = pipeline.export_loaded(captured(definition.ready(), request, Sources()), request)
        return Path(request.output).read_bytes(), report


def prepare_for_training(module: object, example: object, weight_bits: int) -> Trainable:
    definition = Definition(_own_copy(module), example).ready()
    model = captured(definition, Request(type(module).__name__, ""), Sources())
    with explained(Failure.UNSUPPORTED, "the model cannot be prepared for training"):
        return Trainable(model.program, model.example, weight_bits)
