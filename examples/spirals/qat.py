"""Wins back, by quantisation-aware training, what 4-bit weights cost a very small classifier.

    python examples/spirals/qat.py

It tells apart the six arms of a spiral. They lie so close that rounded weights blur them.
"""

import math

import torch
from torch import Tensor, nn

import ptekit

ARMS = 6


def points(count: int) -> tuple[Tensor, Tensor]:
    arms, radius = torch.randint(ARMS, (count,)), 0.1 + 0.9 * torch.rand(count)
    angle = 2 * math.pi * (1.75 * radius + arms / ARMS) + 0.08 * torch.randn(count)
    return radius[:, None] * torch.stack([angle.cos(), angle.sin()], 1), arms


def train(model: nn.Module, steps: int, rate: float) -> nn.Module:
    optimizer = torch.optim.Adam(model.train().parameters(), lr=rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        inputs, labels = points(256)
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(model(inputs), labels))
        optimizer.step()
        schedule.step()
    return model.eval()


torch.manual_seed(0)
test, samples = points(2000), points(200)[0]
layers = nn.Linear(2, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, ARMS)
net = train(nn.Sequential(*layers), steps=1000, rate=3e-2)

rounded = ptekit.export(net, samples[:1], calibration=samples, weights="int4", max_error=1)

prepared = ptekit.prepare_qat(net, samples[:1], weights="int4")
retrained = ptekit.export(train(prepared, steps=300, rate=1e-2), samples[:1], calibration=samples)

accuracies = {
    "float": float((net(test[0]).argmax(1) == test[1]).float().mean()),
    "int4, rounded after training": rounded.evaluate(*test).accuracy,
    "int4, trained with rounding": retrained.evaluate(*test).accuracy,
}
for name, accuracy in accuracies.items():
    print(f"{name}: {accuracy:.1%}")
