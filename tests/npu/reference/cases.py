"""The models on which the NPU model is compared with the TOSA reference model.

Shapes are chosen to miss every block size: odd sizes, depths just past 8, 16 and 32, and kernels
beyond 8x8. The name of a case seeds its weights and inputs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import networks
import torch
from torch import Tensor, nn
from torch.nn import functional as F

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Indices:
    shape: Shape
    count: int


@dataclass(frozen=True)
class Integers:
    shape: Shape
    bound: int = 30000
    dtype: torch.dtype = torch.int32


@dataclass(frozen=True)
class Case:
    make: Callable[[], nn.Module]
    inputs: tuple[Shape | Indices | Integers, ...]
    bits: int = 8
    u85_only: bool = False
    delegates: int = 1
    keep: bool = True  # Small enough for the set that `make test` runs.


class _Function(nn.Module):
    def __init__(self, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.function(*inputs)


def _of(function: Callable[..., Tensor]) -> Callable[[], nn.Module]:
    return partial(_Function, function)


def _few_weights(values: int, inputs: int, outputs: int, size: int) -> nn.Module:
    """Compression picks other codes for weights that take only a few values."""
    layer = nn.Conv2d(inputs, outputs, size)
    layer.weight.data = torch.randint(values, layer.weight.shape) - (values - 1) / 2
    layer.weight.data[:, 0] = (values - 1) / 2
    return layer


def _mostly_zeros(share: float) -> nn.Module:
    layer = nn.Conv2d(37, 21, 3)
    layer.weight.data *= torch.rand(layer.weight.shape) > share
    return layer


def _two_of_four(inputs: int, outputs: int, size: int) -> nn.Module:
    """The U85 has a mode for weights of which half are zero, in every four input channels."""
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2)
    ranks = torch.rand(outputs, inputs // 4, 4, size, size).argsort(2)
    layer.weight.data *= (ranks < 2).flatten(1, 2)
    return layer


def _between_convolutions(function: Callable[..., Tensor]) -> nn.Module:
    return nn.Sequential(nn.Conv2d(3, 5, 3), _Function(function), nn.Conv2d(5, 4, 1))


def _wide_and_narrow() -> nn.Module:
    """Too large for a small cache, so Vela runs it in stripes through rolling buffers."""
    depthwise = nn.Conv2d(72, 72, 3, 1, 1, groups=72)
    return nn.Sequential(nn.Conv2d(3, 72, 3, 1, 1), nn.Tanh(), depthwise, nn.Conv2d(72, 3, 3, 2))


def _choose(x: Tensor, y: Tensor) -> Tensor:
    """Takes each way once."""
    first = torch.cond(x.sum(dtype=x.dtype) > 0, torch.add, torch.mul, (x, y))
    second: Tensor = torch.cond(x.sum(dtype=x.dtype) < 0, torch.sub, torch.maximum, (first, y))
    return second


def _double_until_large(x: Tensor) -> Tensor:
    loop: Callable[..., tuple[Tensor]] = torch.while_loop
    (result,) = loop(lambda v: (v.amax() < 1000).squeeze(), lambda v: (v + v,), (x,))
    return result


def _resize(mode: str, **options: object) -> Callable[[], nn.Module]:
    return _of(partial(F.interpolate, mode=mode, **options))  # type: ignore[arg-type]


_conv = partial(partial, nn.Conv2d)
_transposed = partial(partial, nn.ConvTranspose2d)
_average = partial(partial, nn.AvgPool2d)
_IMAGE = (1, 19, 7, 5)
_TWO = (_IMAGE, _IMAGE)
_WHOLE = Integers((3, 5, 7))

CASES = {
    "conv_1x1": Case(_conv(33, 17, 1), ((1, 33, 5, 3),)),
    "conv_3x3_padded": Case(_conv(3, 9, 3, padding=1), ((1, 3, 11, 7),)),
    "conv_3x3_deep": Case(_conv(67, 150, 3, padding=1), ((1, 67, 9, 10),), keep=False),
    "conv_stride_2": Case(_conv(9, 7, (5, 3), 2, (2, 1)), ((1, 9, 12, 9),)),
    "conv_stride_3": Case(_conv(5, 18, (2, 4), (3, 1), (1, 0)), ((1, 5, 14, 9),), keep=False),
    "conv_stride_4": Case(_conv(3, 6, 4, 4), ((1, 3, 16, 12),)),
    "conv_dilated": Case(_conv(6, 5, (5, 6), 1, 3, 2), ((1, 6, 9, 11),)),
    "conv_dilated_3": Case(_conv(4, 5, 3, 1, 2, 3), ((1, 4, 9, 11),)),
    "conv_11x9": Case(_conv(2, 3, (11, 9), 1, (4, 2)), ((1, 2, 13, 10),)),
    "conv_9x10_deep": Case(_conv(32, 9, (9, 10)), ((1, 32, 11, 12),), keep=False),
    "conv_70x2": Case(_conv(3, 4, (70, 2), (5, 4)), ((1, 3, 81, 7),), u85_only=True),
    "conv_grouped": Case(_conv(6, 9, 3, groups=3), ((1, 6, 5, 7),)),
    "conv_batch": Case(_conv(3, 1, 2), ((3, 3, 5, 4),)),
    "conv_1d": Case(partial(nn.Conv1d, 7, 11, 5, 2, 2), ((1, 7, 37),)),
    "conv_3d": Case(partial(nn.Conv3d, 3, 5, 2), ((1, 3, 4, 5, 6),), u85_only=True),
    "conv_3_weights": Case(partial(_few_weights, 3, 70, 40, 1), ((1, 70, 1, 2),)),
    "conv_13_weights": Case(partial(_few_weights, 13, 70, 40, 1), ((1, 70, 1, 2),)),
    "conv_13_weights_3x3": Case(partial(_few_weights, 13, 7, 70, 3), ((1, 7, 3, 4),)),
    "conv_some_zeros": Case(partial(_mostly_zeros, 0.85), ((1, 37, 4, 5),)),
    "conv_all_but_zeros": Case(partial(_mostly_zeros, 0.98), ((1, 37, 4, 5),)),
    "conv_sparse": Case(partial(_two_of_four, 136, 40, 1), ((1, 136, 9, 8),), keep=False),
    "conv_sparse_3x3": Case(partial(_two_of_four, 16, 20, 3), ((1, 16, 9, 8),)),
    "conv_transposed": Case(_transposed(5, 7, 3, 2, 1), ((1, 5, 4, 5),)),
    "conv_transposed_even": Case(_transposed(3, 4, (4, 2), 2), ((1, 3, 5, 3),)),
    "conv_transposed_3": Case(_transposed(3, 4, 4, 3), ((1, 3, 4, 3),), u85_only=True),
    "depthwise": Case(_conv(19, 19, 3, padding=1, groups=19), (_IMAGE,)),
    "depthwise_stride_2": Case(_conv(35, 35, 5, 2, 2, groups=35), ((1, 35, 9, 6),), keep=False),
    "depthwise_9x10": Case(_conv(3, 3, (9, 10), padding=3, groups=3), ((1, 3, 9, 8),)),
    "depthwise_dilated": Case(_conv(5, 5, 5, 1, 4, 2, groups=5), ((1, 5, 7, 9),)),
    "depthwise_doubling": Case(_conv(5, 10, 2, groups=5), ((1, 5, 4, 7),)),
    "linear": Case(partial(nn.Linear, 61, 37), ((3, 61),), keep=False),
    "linear_long": Case(partial(nn.Linear, 1030, 301), ((1, 1030),), keep=False),
    "matmul": Case(_of(torch.bmm), ((3, 5, 19), (3, 19, 7))),
    "max_pool": Case(partial(nn.MaxPool2d, 3, 2, 1), (_IMAGE,)),
    "max_pool_9x2": Case(partial(nn.MaxPool2d, (9, 2), (1, 3)), ((1, 3, 12, 11),)),
    "average_pool": Case(_average((2, 3), 1), (_IMAGE,)),
    "average_pool_padded": Case(_average(3, 2, 1, count_include_pad=False), (_IMAGE,)),
    "average_pool_4x4": Case(_average(4, 1, 2, count_include_pad=False), (_IMAGE,)),
    "average_pool_10x9": Case(_average((10, 9), 1), ((1, 5, 13, 12),)),
    "mean": Case(_of(lambda x: x.mean((2, 3))), (_IMAGE,)),
    "sum": Case(_of(lambda x: x.sum(1)), (_IMAGE,)),
    "largest": Case(_of(lambda x: x.amax(2)), (_IMAGE,)),
    "smallest": Case(_of(lambda x: x.amin(3, keepdim=True)), (_IMAGE,)),
    "add": Case(_of(torch.add), _TWO),
    "add_broadcast": Case(_of(torch.add), ((1, 1, 7, 1), _IMAGE)),
    "add_scalar": Case(_of(lambda x: x + 0.7), (_IMAGE,)),
    "subtract": Case(_of(torch.sub), (_IMAGE, (1, 19, 1, 5))),
    "subtract_reversed": Case(_of(torch.sub), ((5,), _IMAGE)),
    "subtract_from_scalar": Case(_of(lambda x: 9.0 - x), (_IMAGE,)),
    "multiply": Case(_of(torch.mul), (_IMAGE, (19, 1, 1))),
    "minimum": Case(_of(torch.minimum), _TWO, keep=False),
    "maximum": Case(_of(torch.maximum), (_IMAGE, (7, 5))),
    "absolute": Case(_of(torch.abs), (_IMAGE,)),
    "negate": Case(_of(torch.neg), (_IMAGE,)),
    "clamp": Case(partial(nn.Hardtanh, -0.4, 1.1), (_IMAGE,)),
    "leaky_relu": Case(partial(nn.LeakyReLU, 0.2), (_IMAGE,)),
    "sigmoid": Case(nn.Sigmoid, (_IMAGE,)),
    "tables": Case(_of(lambda x: torch.tanh(x) * F.hardswish(x) + torch.exp(x)), (_IMAGE,)),
    "softmax": Case(partial(nn.Softmax, -1), ((3, 21),)),
    "layer_norm": Case(partial(nn.LayerNorm, 21), ((1, 3, 21),)),
    "transpose": Case(_of(lambda x: x.permute(0, 2, 1, 3)), (_IMAGE,)),
    "transpose_twice": Case(_of(lambda x: x.permute(0, 3, 2, 1)), (_IMAGE,)),
    "concatenate": Case(_of(lambda x, y: torch.cat((x, y), 1)), (_IMAGE, (1, 3, 7, 5))),
    "slice": Case(_of(lambda x: x[:, 2:18, 1:, :3]), (_IMAGE,)),
    "pad": Case(_of(lambda x: F.pad(x, (1, 2, 0, 3))), (_IMAGE,)),
    "repeat": Case(_of(lambda x: x.repeat(1, 2, 1, 3)), ((1, 3, 4, 5),)),
    "flip": Case(_of(lambda x: x.flip(1, 2, 3)), (_IMAGE,), u85_only=True),
    "upscale": Case(_resize("nearest", scale_factor=2), ((1, 5, 3, 7),)),
    "resize_nearest": Case(_resize("nearest", size=(11, 4)), (_IMAGE,), u85_only=True),
    "resize_bilinear": Case(_resize("bilinear", scale_factor=2), ((1, 5, 3, 7),), u85_only=True),
    "resize_corners": Case(
        _resize("bilinear", size=(5, 12), align_corners=True), (_IMAGE,), u85_only=True
    ),
    "resize_one": Case(_resize("bilinear", size=(3, 4)), ((1, 19, 1, 1),), u85_only=True),
    "select": Case(_of(lambda x, y: torch.where(x > y, x, -y)), _TWO, u85_only=True),
    "compare": Case(_of(lambda x, y: (x >= y) ^ ~torch.eq(x, y)), _TWO, u85_only=True),
    "argmax": Case(
        _of(lambda x: x.argmax(1).to(torch.int32)),
        (Integers((3, 19, 5), 9, torch.int8),),
        u85_only=True,
    ),
    "select_by_input": Case(
        _of(lambda x, y, z: torch.where(x.bool(), y, z)),
        (Integers((3, 5, 7), 2), _WHOLE, _WHOLE),
        u85_only=True,
    ),
    "int32_divide": Case(
        _of(lambda x, y: torch.div(x, y + y + 1, rounding_mode="trunc")),
        (_WHOLE, Integers((3, 5, 7), 40)),
        u85_only=True,
    ),
    "embedding": Case(partial(nn.Embedding, 13, 7), (Indices((2, 5), 13),), u85_only=True),
    "scatter": Case(
        _of(lambda x, i, y: x.index_put((i,), y)),
        ((9, 5), Indices((3,), 9), (3, 5)),
        u85_only=True,
    ),
    "int32_arithmetic": Case(_of(lambda x, y: x * y - x + y), (_WHOLE, _WHOLE)),
    "int32_shift_left": Case(_of(torch.bitwise_left_shift), (_WHOLE, Indices((3, 5, 7), 32))),
    "int32_shift_right": Case(_of(torch.bitwise_right_shift), (_WHOLE, Indices((3, 5, 7), 16))),
    "int32_bits": Case(_of(lambda x, y: (x & y) | ~x ^ y), (_WHOLE, _WHOLE), u85_only=True),
    "branch": Case(_of(_choose), (Integers((3, 5), 99), Integers((3, 5), 99)), u85_only=True),
    "loop": Case(_of(_double_until_large), (Indices((7,), 9),), u85_only=True),
    "int16_conv": Case(_conv(35, 9, 1), ((1, 35, 5, 3),), bits=16),
    "int16_conv_3x3": Case(_conv(11, 18, 3, 2, 1), ((1, 11, 7, 6),), bits=16),
    "int16_conv_70x2": Case(
        _conv(3, 4, (70, 2), (5, 4)), ((1, 3, 81, 7),), bits=16, u85_only=True, keep=False
    ),
    "int16_sparse": Case(partial(_two_of_four, 72, 20, 1), ((1, 72, 6, 5),), bits=16),
    "int16_depthwise": Case(_conv(19, 19, (3, 5), padding=1, groups=19), (_IMAGE,), bits=16),
    "int16_linear": Case(partial(nn.Linear, 61, 37), ((3, 61),), bits=16, keep=False),
    "int16_matmul": Case(_of(torch.bmm), ((2, 5, 19), (2, 19, 7)), bits=16, u85_only=True),
    "int16_add": Case(_of(torch.add), _TWO, bits=16, keep=False),
    "int16_multiply": Case(_of(torch.mul), _TWO, bits=16, keep=False),
    "int16_max_pool": Case(partial(nn.MaxPool2d, 3, 2, 1), (_IMAGE,), bits=16, keep=False),
    "int16_average_pool": Case(_average(3, 2, 1, count_include_pad=False), (_IMAGE,), bits=16),
    "int16_sigmoid": Case(nn.Sigmoid, (_IMAGE,), bits=16),
    "partly_on_cpu": Case(
        partial(_between_convolutions, lambda x: x.topk(3)[0]),
        ((1, 3, 7, 6),),
        delegates=2,
        keep=False,
    ),
    "stripes": Case(_wide_and_narrow, ((1, 3, 90, 81),), keep=False),
    "ds_cnn": Case(networks.ds_cnn, ((1, 1, 49, 10),), keep=False),
    "resnet8": Case(networks.resnet8, ((1, 3, 32, 32),), keep=False),
    "mobilenet_v1": Case(networks.mobilenet_v1, ((1, 3, 96, 96),), keep=False),
    "deep_autoencoder": Case(networks.deep_autoencoder, ((1, 640),), keep=False),
    "mobilenet_v2": Case(networks.mobilenet_v2, ((1, 3, 224, 224),), keep=False),
    "transformer": Case(networks.Transformer, ((1, 7, 24),), u85_only=True),
}
