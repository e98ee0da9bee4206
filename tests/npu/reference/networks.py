"""Whole networks with random weights: MLPerf Tiny's four, MobileNetV2 and a small transformer."""

import torch
from torch import Tensor, nn
from torchvision import models


def _convolution(
    inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _separable(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
    depthwise = _convolution(inputs, inputs, 3, stride, groups=inputs)
    return nn.Sequential(depthwise, _convolution(inputs, outputs))


def _classifier(channels: int, classes: int) -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, classes))


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.first = _convolution(inputs, outputs, 3, stride)
        self.second = nn.Conv2d(outputs, outputs, 3, padding=1)
        self.shortcut = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.second(self.first(x)) + self.shortcut(x))


def ds_cnn() -> nn.Module:
    first = nn.Sequential(nn.Conv2d(1, 64, (10, 4), 2, (5, 1)), nn.BatchNorm2d(64), nn.ReLU())
    return nn.Sequential(first, *(_separable(64, 64) for _ in range(4)), _classifier(64, 12))


def resnet8() -> nn.Module:
    stages = _Residual(16, 16, 1), _Residual(16, 32, 2), _Residual(32, 64, 2)
    return nn.Sequential(_convolution(3, 16, 3), *stages, _classifier(64, 10))


def mobilenet_v1() -> nn.Module:
    widths = [8, 16, 32, 32, 64, 64, *[128] * 6, 256, 256]
    strides = [1, 2, 1, 2, 1, 2, 1, 1, 1, 1, 1, 2, 1]
    blocks = map(_separable, widths, widths[1:], strides)
    return nn.Sequential(_convolution(3, 8, 3, 2), *blocks, _classifier(256, 2))


def deep_autoencoder() -> nn.Module:
    widths = [640, *[128] * 4, 8, *[128] * 4]
    layers = map(nn.Linear, widths, widths[1:])
    return nn.Sequential(*(nn.Sequential(one, nn.ReLU()) for one in layers), nn.Linear(128, 640))


def mobilenet_v2() -> nn.Module:
    network: nn.Module = models.mobilenet_v2()
    return network


class Transformer(nn.Module):
    """One encoder block with two heads."""

    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.merge = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.feed = nn.Sequential(nn.Linear(width, 40), nn.GELU(), nn.Linear(40, width))

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = (p(x).unflatten(2, (2, -1)).transpose(1, 2) for p in self.projections)
        attention = torch.softmax(query @ key.transpose(2, 3), -1)
        x = self.norm(x + self.merge((attention @ value).transpose(1, 2).flatten(2)))
        result: Tensor = x + self.feed(x)
        return result


def settled(network: nn.Module, inputs: tuple[Tensor, ...]) -> nn.Module:
    """Takes batch statistics from the inputs, so that no layer's values fade to nothing."""
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        network.train()(*inputs)
    return network.eval().requires_grad_(False)
