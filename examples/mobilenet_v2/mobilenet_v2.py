"""torchvision's MobileNetV2 at full size, with random weights so that nothing is downloaded.

    ptekit run examples/mobilenet_v2/mobilenet_v2.py --target cortex-m55

For a real classifier, pass weights="DEFAULT", drop settle(), and calibrate on photographs.
"""

import torch
from torch import Tensor, nn
from torchvision.models import mobilenet_v2


def settle(model: nn.Module, images: Tensor) -> nn.Module:
    """Gives an untrained network activations of the size that a trained one has.

    As initialised, its outputs are near 1e-9, and a comparison of those would prove nothing.
    """
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
            # With most units active, noise is not amplified from layer to layer.
            nn.init.constant_(layer.bias, 2.0)
    with torch.no_grad():
        model.train()(images)
    return model.eval()


torch.manual_seed(0)
images = torch.randn(4, 3, 224, 224)

ModelUnderTest = settle(mobilenet_v2(), images)
ModelInputs = (images[:1],)
CalibrationInputs = images
