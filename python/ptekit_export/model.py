"""Loads a model from a script, a .pt2, a pickle or a built-in name, as one flat program."""

import importlib.util
import os
import random
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.export import ExportedProgram
from torch.utils import _pytree as pytree

from .builtin_models import BUILTIN_MODELS
from .capture import Eager, capture
from .errors import ExportError, Failure, explained
from .programs import Sample, as_module
from .quantizer.training import Trainable
from .request import Request
from .samples import (
    CALLS_FOR_STATE,
    MOST_SAMPLES,
    flattened,
    read_calibration,
    read_sample,
    split_into_samples,
    varied,
)
from .sources import Sources

_BUILTIN_SAMPLES = 32


@dataclass
class Model:
    program: ExportedProgram  # Takes and returns flat tuples.
    example: Sample
    calibration: list[Sample] = field(default_factory=list)
    # The user's own capture, which alone has its dynamic shapes and marks of quantisation.
    saved: ExportedProgram | None = None
    eager: Eager | None = None
    has_int4_weights: bool = False  # From its training.


@dataclass
class Definition:
    module: torch.nn.Module
    inputs: Any = None
    calibration: Iterable[Any] = ()
    saved: ExportedProgram | None = None
    has_int4_weights: bool = False

    def ready(self) -> "Definition":
        """For inference."""
        module = self.module
        if isinstance(module, Trainable):
            samples = list(module.recent) if _is_empty(self.calibration) else self.calibration
            inputs = (
                module.example if self.inputs is None else flattened(self.inputs, "the example")
            )
            return Definition(module.trained(), inputs, samples, None, module.weight_bits == 4)
        if not isinstance(module, torch.fx.GraphModule):
            module.eval()
        elif self.inputs is not None:  # Captured already, and perhaps quantised.
            with explained(Failure.UNSUPPORTED, "torch.export cannot capture the model"):
                self.saved = torch.export.export(module, *_as_call(self.inputs))
        return self


def _is_empty(samples: object) -> bool:
    return isinstance(samples, tuple | list) and not samples


def _run_script(path: Path, method: str) -> Definition:
    spec = importlib.util.spec_from_file_location("ptekit_model", path.absolute())
    assert spec is not None
    assert spec.loader is not None
    script = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = script
    sys.argv = [str(path)]
    with explained(Failure.BAD_INPUT, "the script failed"):
        spec.loader.exec_module(script)

    module = getattr(script, "ModelUnderTest", None)
    if not isinstance(module, torch.nn.Module):
        found = "is not defined" if module is None else f"is {module!r:.80}"
        raise ExportError(
            Failure.BAD_INPUT,
            f"ModelUnderTest {found}; set it to an instance of torch.nn.Module, "
            "as in: ModelUnderTest = Net()",
        )
    inputs = getattr(script, "ModelInputs", None)
    definition = Definition(module, inputs, getattr(script, "CalibrationInputs", ()))
    if (own := getattr(script, "MethodInputs", {}).get(method)) is not None:
        with explained(Failure.BAD_INPUT, f"MethodInputs[{method!r}] is not a list of samples"):
            definition.calibration = samples = list(islice(own, MOST_SAMPLES))
            definition.inputs = samples[0]
    return definition.ready()


def _load_exported(path: Path) -> Definition:
    way_out = f"Save it with torch.export.save of PyTorch {torch.__version__}, or give the .py."
    with explained(Failure.BAD_INPUT, "this is not a readable .pt2 file", way_out):
        program = torch.export.load(path)
    return Definition(as_module(program), saved=program)


def _load_pickled(path: Path) -> Definition:
    with explained(Failure.BAD_INPUT, "torch.load failed"):
        module = torch.load(path, map_location="cpu", weights_only=False)
    if not isinstance(module, torch.nn.Module):
        raise ExportError(
            Failure.BAD_INPUT,
            f"the file holds a {type(module).__name__}, not a model; load these weights in a .py "
            "file that defines ModelUnderTest and ModelInputs",
        )
    return Definition(module.eval())


def _define(name: str, method: str, sources: Sources) -> Definition:
    if name in BUILTIN_MODELS:
        module, draw = BUILTIN_MODELS[name]()
        samples = [draw() for _ in range(_BUILTIN_SAMPLES)]
        return Definition(module, samples[0], samples)
    path = Path(name)
    sources.add(path)
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    sys.path.append(os.getcwd())
    if path.suffix == ".py":
        return _run_script(path, method)
    return _load_exported(path) if path.suffix == ".pt2" else _load_pickled(path)


def _require_method(definition: Definition, method: str) -> None:
    """A captured model has only forward."""
    members = vars(type(definition.module)) if definition.saved is None else {}
    is_own = definition.saved is None and callable(getattr(definition.module, method, None))
    if method != "forward" and not is_own:
        names = (name for name, member in members.items() if callable(member) and name[0] != "_")
        raise ExportError(
            Failure.BAD_INPUT,
            f"the model has no method {method!r}; it has {', '.join(names) or 'forward'}",
        )


def _as_call(inputs: object) -> tuple[tuple[Any, ...], dict[str, Any]]:
    if isinstance(inputs, Mapping):
        return (), dict(inputs)
    return (tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,)), {}


def _example_call(definition: Definition, file: str | None) -> tuple[Sample, pytree.TreeSpec]:
    call = definition.saved.example_inputs if definition.saved is not None else None
    if definition.inputs is not None:
        call = _as_call(definition.inputs)
    if file is not None:
        given = read_sample(Path(file))
        if call is not None and len(pytree.tree_leaves(call)) == len(given):
            return given, pytree.tree_structure(call)
        call = given, {}
    if call is None:
        raise ExportError(
            Failure.BAD_INPUT,
            "there is no example input; define ModelInputs in the script, as in "
            "ModelInputs = (torch.randn(1, 8),), or give --example-input FILE",
        )
    return flattened(call, "ModelInputs"), pytree.tree_structure(call)


def _script_samples(entries: Iterable[Any], example: Sample) -> list[Sample]:
    samples: list[Sample] = []
    with explained(Failure.BAD_INPUT, "CalibrationInputs cannot be iterated"):
        for index, entry in enumerate(entries):
            origin = f"CalibrationInputs[{index}]"
            samples += split_into_samples(flattened(entry, origin), example, origin)
            if len(samples) >= MOST_SAMPLES:
                break
    return samples[:MOST_SAMPLES]


def load(request: Request, sources: Sources) -> Model:
    # A script that draws weights or inputs at random gives the same model every time.
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)

    return captured(_define(request.model, request.method, sources), request, sources)


def captured(definition: Definition, request: Request, sources: Sources) -> Model:
    _require_method(definition, request.method)
    example, structure = _example_call(definition, request.example_input)
    if request.calibration is not None:
        calibration = read_calibration(Path(request.calibration), example, request, sources)
    elif request.model in BUILTIN_MODELS and request.example_input is not None:
        calibration = []  # Its own samples say nothing of the user's inputs.
    else:
        calibration = _script_samples(definition.calibration, example)
    eager = Eager(definition.module, request.method, structure)
    calls = [example, *calibration, *varied(example)][:CALLS_FOR_STATE]
    program = capture(eager, calls)
    return Model(
        program, example, calibration, definition.saved, eager, definition.has_int4_weights
    )
