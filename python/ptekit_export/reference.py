"""Runs `cortex_m::` operators with ExecuTorch's Python kernels, corrected to match the device."""

from typing import Any
from unittest import mock

import torch
from torch.fx import Interpreter, Node

from .programs import operator_name, tensor_of


def _exact_convolution(*args: Any, **kwargs: Any) -> torch.Tensor:  # noqa: ANN401
    """PyTorch's integer convolution is slow and cannot dilate. Doubles hold its sums exactly."""

    def widened(value: Any) -> Any:  # noqa: ANN401
        return value.double() if isinstance(value, torch.Tensor) else value

    options = {name: widened(value) for name, value in kwargs.items()}
    return torch.conv2d(*map(widened, args), **options).to(args[0].dtype)


class DeviceInterpreter(Interpreter):
    def run(self, *args: Any, **kwargs: Any) -> Any:  # noqa: ANN401
        with mock.patch.object(torch.nn.functional, "conv2d", _exact_convolution):
            return super().run(*args, **kwargs)

    def run_node(self, n: Node) -> Any:  # noqa: ANN401
        is_pool = operator_name(n) == "cortex_m::quantized_avg_pool2d"
        result = self._average_pool(n) if is_pool else super().run_node(n)
        # `pad` goes by the dim order, which the Python kernels do not keep as planned.
        planned = tensor_of(n)
        if planned is None or planned.dim() != 4 or not isinstance(result, torch.Tensor):
            return result
        order = planned.dim_order()
        return torch.empty_permuted(result.shape, order, dtype=result.dtype).copy_(result)

    def _average_pool(self, node: Node) -> torch.Tensor:
        """The device rounds halves away from zero, without regard to the zero point."""
        args: Any = self.fetch_args_kwargs_from_env(node)[0]
        source, kernel, stride, padding, ceil_mode = args[:5]
        mean = torch.nn.functional.avg_pool2d(
            source.double(), kernel, stride, padding, bool(ceil_mode), count_include_pad=False
        )
        return (mean.sign() * (mean.abs() + 0.5).floor()).to(torch.int8)
