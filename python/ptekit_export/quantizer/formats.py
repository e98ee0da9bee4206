"""How tensors and weights are held as integers."""

from dataclasses import dataclass

import torch
import torch.ao.quantization.fx._decomposed  # Defines the operators.
from torch import Tensor

FLOAT = 32  # In place of a number of bits.
_ops = torch.ops.quantized_decomposed
_LARGEST_WEIGHT = 127
_LARGEST_BIAS = 2.0**22  # In steps of a sum of int8 products: float32 holds each, and int32 more.


@dataclass(frozen=True)
class Scale:
    """With FLOAT bits it changes nothing."""

    bits: int = FLOAT
    step: float = 1.0
    zero_point: int = 0

    @property
    def _arguments(self) -> tuple[float, int, int, int, torch.dtype]:
        half = 1 << (self.bits - 1)
        dtype = torch.int8 if self.bits == 8 else torch.int16
        return self.step, self.zero_point, -half, half - 1, dtype

    def quantize(self, x: Tensor) -> Tensor:
        return x if self.bits == FLOAT else _ops.quantize_per_tensor.default(x, *self._arguments)

    def dequantize(self, x: Tensor) -> Tensor:
        return x if self.bits == FLOAT else _ops.dequantize_per_tensor.default(x, *self._arguments)

    def round(self, x: Tensor) -> Tensor:
        return self.dequantize(self.quantize(x))

    def clips(self, x: Tensor) -> Tensor:
        steps = (x / self.step).round() + self.zero_point
        return (steps < self._arguments[2]) | (steps > self._arguments[3])


def scale_for(bits: int, low: float, high: float) -> Scale:
    """The range holds 0. Int16 has no zero point, and room for twice the range."""
    if high - low < 1e-20:
        high = 1.0
    step = (high - low) / 255 if bits == 8 else max(-low, high) / 16384
    step = float(torch.tensor(step, dtype=torch.float32))
    return Scale(bits, step, round(-low / step) - 128 if bits == 8 else 0)


@dataclass(frozen=True)
class Weights:
    values: Tensor
    steps: Tensor | None = None  # Along the axis, if the values are int8.
    axis: int = 0

    def dequantize(self) -> Tensor:
        if self.steps is None:
            return self.values
        limits = -_LARGEST_WEIGHT, _LARGEST_WEIGHT, torch.int8
        floats: Tensor = _ops.dequantize_per_channel.default(
            self.values, self.steps, None, self.axis, *limits
        )
        return floats

    def on_grid(self, bias: Tensor, source: Scale) -> Tensor:
        """A bias as the kernels hold it: a whole number of their sums' steps."""
        if self.steps is None or source.bits == FLOAT:
            return bias
        step = self.steps.double() * source.step
        return ((bias / step).round() * step).float()


def _int4_steps(rows: Tensor) -> Tensor:
    """With so few levels it pays to clip a row's largest weights."""
    shares = torch.linspace(0.5, 1, 11, device=rows.device)[:, None]
    tried = (rows.abs().amax(1) / 7 * shares).clamp(min=1e-20)
    errors = [
        ((rows / s).round().clamp(-8, 7) * s - rows).square().sum(1) for s in tried[..., None]
    ]
    return tried.gather(0, torch.stack(errors).argmin(0, keepdim=True))[0]


def weight_steps(rows: Tensor, bits: int) -> Tensor:
    return _int4_steps(rows) if bits == 4 else rows.abs().amax(1) / _LARGEST_WEIGHT


def to_int8(
    weights: Tensor, axis: int, bias: Tensor | None, source: Scale, runs: int = 0, bits: int = 8
) -> Weights:
    """With a step for each channel or, if `runs` is given, for each of that many runs of them.

    ExecuTorch has no int4 type. ptekit packs the int8 weights that fit four bits.
    """
    rows = weights.movedim(axis, 0)
    flat = rows.reshape(len(rows), -1)
    steps = weight_steps(flat, bits)
    if bias is not None and source.bits != FLOAT:  # A dead filter's bias must fit too.
        steps = steps.maximum(bias.abs() / (source.step * _LARGEST_BIAS * 2 ** (source.bits - 8)))
    if runs:
        steps = steps.view(runs, -1).amax(1).repeat_interleave(len(steps) // runs)
    steps = steps.clamp(min=1e-20)
    values = (rows / steps.view(-1, *[1] * (rows.dim() - 1))).round()
    values = values.clamp(-(1 << bits - 1), (1 << bits - 1) - 1).to(torch.int8)
    return Weights(values.movedim(0, axis).contiguous(), steps, axis)
