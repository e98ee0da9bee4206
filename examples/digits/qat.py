"""Wins back, by quantisation-aware training, what 4-bit weights cost a very small classifier.

    python examples/digits/qat.py

The data is that of digits.py.
"""

import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

import ptekit

HELD_OUT = 360


def separable_classifier() -> nn.Module:
    """Depthwise layers have few weights to spare, so they suffer most from rounding."""
    layers: list[nn.Module] = []
    for convolution in (
        nn.Conv2d(1, 8, 3, padding=1),
        nn.Conv2d(8, 8, 3, stride=2, padding=1, groups=8),
        nn.Conv2d(8, 16, 1),
        nn.Conv2d(16, 16, 3, padding=1, groups=16),
        nn.Conv2d(16, 16, 1),
    ):
        layers += [convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10))


def train(model: nn.Module, images: Tensor, labels: Tensor, epochs: int, rate: float) -> nn.Module:
    optimizer = torch.optim.Adam(model.train().parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, epochs)
    for _ in range(epochs):
        for batch in torch.split(torch.randperm(len(images)), 64):
            optimizer.zero_grad()
            torch.autograd.backward(
                nn.functional.cross_entropy(model(images[batch]), labels[batch])
            )
            optimizer.step()
        schedule.step()
    return model.eval()


torch.manual_seed(0)
digits = load_digits()
images = torch.tensor(digits.images, dtype=torch.float32).unsqueeze(1) / 16
labels = torch.tensor(digits.target)
training, test = (images[HELD_OUT:], labels[HELD_OUT:]), (images[:HELD_OUT], labels[:HELD_OUT])
example, samples = images[HELD_OUT : HELD_OUT + 1], images[HELD_OUT : HELD_OUT + 200]

net = train(separable_classifier(), *training, epochs=20, rate=2e-2)
rounded = ptekit.export(net, example, calibration=samples, weights="int4", max_error=1)

prepared = ptekit.prepare_qat(net, example, weights="int4")
retrained = ptekit.export(train(prepared, *training, epochs=6, rate=2e-3), example)

print(f"float:            {float((net(test[0]).argmax(1) == test[1]).float().mean()):.1%}")
print(f"int4, rounded:    {rounded.evaluate(*test).accuracy:.1%}")
print(f"int4, retrained:  {retrained.evaluate(*test).accuracy:.1%}")
