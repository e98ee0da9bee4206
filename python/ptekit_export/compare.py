"""Compares the lowered program with the float model that it came from.

Errors are relative: the root mean square of the difference over that of the float output, or
for integers the share of elements that differ. Two things can go wrong.
 Lowering can change the meaning of the program, which shows as far more error
than quantisation alone causes. And quantisation itself can destroy the result.
"""

import math
from dataclasses import dataclass

import torch
from torch.export import ExportedProgram

from .errors import ExportError, Failure
from .programs import Outputs, operator_name

DEFAULT_MAX_ERROR = 0.5
NOTABLE_ERROR = 0.1
_FLOAT_NOISE = 1e-3
_NOISE_MARGIN = 3.0
_CLOSE_CALLS = 0.25  # The share of class indices or flags that a rounding may flip.


@dataclass(frozen=True)
class OutputError:
    relative: float
    largest: float  # The largest absolute difference.
    noise: float  # The relative error that quantisation explains.
    is_float: bool
    vanishes: bool  # The float output is smaller than one quantisation step.


def _gathered(results: list[Outputs], index: int) -> torch.Tensor:
    return torch.cat([outputs[index].flatten().double() for outputs in results])


def _difference(actual: torch.Tensor, expected: torch.Tensor) -> torch.Tensor:
    same = (actual == expected) | (actual.isnan() & expected.isnan())
    return torch.where(same, 0.0, (actual - expected).abs().nan_to_num(math.inf, math.inf))


def _rms(values: torch.Tensor) -> float:
    return float(values.square().mean().sqrt()) if values.numel() else 0.0


def output_steps(quantized: ExportedProgram) -> list[float]:
    """The quantisation step of each output; 0 for one that is computed in float."""
    nodes = {node.name: node for node in quantized.graph.nodes}
    steps = []
    for name in quantized.graph_signature.user_outputs:
        node = nodes.get(name)
        dequantizes = node and operator_name(node) == "quantized_decomposed::dequantize_per_tensor"
        steps.append(float(node.args[1]) if node and dequantizes else 0.0)
    return steps


def measure(
    expected: list[Outputs], actual: list[Outputs], quantized: list[Outputs], steps: list[float]
) -> list[OutputError]:
    """`quantized` holds the results with quantisation simulated, or `expected` if there is none."""
    shapes = [[list(output.shape) for output in results[0]] for results in (expected, actual)]
    if shapes[0] != shapes[1]:
        raise ExportError(
            Failure.MISMATCH,
            f"the lowered program returns shapes {shapes[1]}, but the model returns {shapes[0]}",
        )
    errors = []
    for index, first in enumerate(expected[0]):
        reference = _gathered(expected, index)
        step = steps[index] if steps else 0.0
        # An output that is all but zero is measured against its quantisation step.
        signal = _rms(reference[reference.isfinite()])
        size = max(signal, step, torch.finfo(torch.float32).tiny)
        difference = _difference(_gathered(actual, index), reference)
        ideal = _difference(_gathered(quantized, index), reference)
        relative, noise = _rms(difference) / size, max(_rms(ideal), step / 2) / size
        if not first.is_floating_point():  # Class indices and flags are right or wrong.
            relative, noise = (_rms((wrong != 0).double()) ** 2 for wrong in (difference, ideal))
        errors.append(
            OutputError(
                relative=relative,
                largest=float(difference.max()) if difference.numel() else 0.0,
                noise=noise,
                is_float=first.is_floating_point(),
                vanishes=signal < step,
            )
        )
    return errors


def require_same(expected: Outputs, actual: Outputs, step: str) -> None:
    """For a step that keeps the model in float, and so may change only the rounding."""
    for index, error in enumerate(measure([expected], [actual], [expected], [])):
        if error.is_float and error.relative > _FLOAT_NOISE:
            raise ExportError(
                Failure.MISMATCH,
                f"{step} moved output {index} of the model by {error.relative:.1%}, before any "
                "quantisation. Export with --float, or restate the operators that lead to it.",
            )


def judge(errors: list[OutputError], max_error: float | None, quantized: bool) -> None:
    """Raises for every output that is wrong. A given `max_error` replaces both built-in limits."""
    problems = []
    for index, error in enumerate(errors):
        found = f"output {index} is {error.relative:.1%} away from the float model"
        slack = _CLOSE_CALLS if quantized and not error.is_float else _FLOAT_NOISE
        if max_error is not None:
            if error.relative > max_error:
                problems.append(f"{found}, above the {max_error:.1%} of --max-error")
        elif error.relative > _NOISE_MARGIN * error.noise + slack:
            way_out = "Export with --float, or restate" if quantized else "Restate"
            problems.append(
                f"{found}, where quantisation explains {error.noise:.1%}: ExecuTorch lowered the "
                f"model wrongly. {way_out} the operators that lead to this output."
            )
        elif error.relative > DEFAULT_MAX_ERROR:
            problems.append(
                f"{found}: int8 does not preserve this model. Calibrate on real data with "
                "--calibration, export with --float, or accept the error with --max-error."
            )
    if problems:
        raise ExportError(Failure.MISMATCH, "\n".join(problems))
