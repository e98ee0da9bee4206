"""A classifier of handwritten digits, trained by this script on scikit-learn's 8x8 images.

    ptekit run examples/digits/digits.py --target cortex-m0plus

Run by itself, it saves the held-out digits as test_images.npy and test_labels.npy.

Training takes seconds and happens only when this file changes. The data is the Optical Recognition
of Handwritten Digits set of E. Alpaydin and C. Kaynak, which ships with scikit-learn.
"""

import numpy as np
import torch
from sklearn.datasets import load_digits
from torch import Tensor, nn

HELD_OUT = 360


def digit_classifier() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 8, 3, padding=1),
        nn.BatchNorm2d(8),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(8, 16, 3, padding=1),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(64, 10),
    )


def train(model: nn.Module, images: Tensor, labels: Tensor) -> nn.Module:
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(12):
        for batch in torch.split(torch.randperm(len(images)), 64):
            optimizer.zero_grad()
            torch.autograd.backward(
                nn.functional.cross_entropy(model(images[batch]), labels[batch])
            )
            optimizer.step()
    return model.eval()


torch.manual_seed(0)
digits = load_digits()
images = torch.tensor(digits.images, dtype=torch.float32).unsqueeze(1) / 16
labels = torch.tensor(digits.target)

ModelUnderTest = train(digit_classifier(), images[HELD_OUT:], labels[HELD_OUT:])
ModelInputs = (images[:1],)
CalibrationInputs = images[HELD_OUT : HELD_OUT + 200]

right = ModelUnderTest(images[:HELD_OUT]).argmax(1) == labels[:HELD_OUT]
print(f"the float model reads {int(right.sum())} of {HELD_OUT} held-out digits correctly")

if __name__ == "__main__":
    np.save("test_images.npy", images[:HELD_OUT].numpy())
    np.save("test_labels.npy", labels[:HELD_OUT].numpy())
