"""MobileNetV3-Small without its classifier, and the weights that it has learned from photographs."""

import torch
from torch import nn

PRETRAINED = "timm/mobilenetv3_small_100.lamb_in1k"
FEATURES = 576
# By stage, for each block: its inner and outer channels, its filter's size, and the channels of its gate.
STAGES = (
    [(16, 16, 3, 8)],
    [(72, 24, 3, 0), (88, 24, 3, 0)],
    [(96, 40, 5, 24), (240, 40, 5, 64), (240, 40, 5, 64)],
    [(120, 48, 5, 32), (144, 48, 5, 40)],
    [(288, 96, 5, 72), (576, 96, 5, 144), (576, 96, 5, 144)],
)
STRIDES = 2, 2, 2, 1, 2
FIRST_SMOOTH_STAGE = 2  # those before it use ReLU


class WideFilters(nn.Conv2d):
    """Always in full precision: in bfloat16, the gradients of these few layers tripled a step's time."""

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", enabled=False):
            return super().forward(features.float()).to(features.dtype)


def _layer(
    inputs: int, outputs: int, after: type[nn.Module], size: int = 1, stride: int = 1, groups: int = 1
) -> nn.Sequential:
    kind = WideFilters if size > 3 else nn.Conv2d
    filters = kind(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(filters, nn.BatchNorm2d(outputs), after(inplace=True))


class Gate(nn.Module):
    """Squeeze and excitation."""

    def __init__(self, channels: int, inner: int) -> None:
        super().__init__()
        self.squeeze, self.excite = nn.Conv2d(channels, inner, 1), nn.Conv2d(inner, channels, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        summary = self.squeeze(features.mean(dim=(2, 3), keepdim=True)).relu()
        return features * nn.functional.hardsigmoid(self.excite(summary))


class InvertedResidual(nn.Module):
    def __init__(
        self, inputs: int, shape: tuple[int, int, int, int], stride: int, after: type[nn.Module]
    ) -> None:
        super().__init__()
        inner, outputs, size, gate = shape
        self.is_residual = stride == 1 and inputs == outputs
        self.layers = nn.Sequential(
            *([_layer(inputs, inner, after)] if inner > inputs else []),
            _layer(inner, inner, after, size, stride, groups=inner),
            *([Gate(inner, gate)] if gate else []),
            _layer(inner, outputs, nn.Identity),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = self.layers(features)
        return features + result if self.is_residual else result


def mobilenet() -> nn.Sequential:
    layers: list[nn.Module] = [_layer(3, channels := 16, nn.Hardswish, 3, 2)]
    for number, (stage, stride) in enumerate(zip(STAGES, STRIDES, strict=True)):
        after = nn.ReLU if number < FIRST_SMOOTH_STAGE else nn.Hardswish
        for place, shape in enumerate(stage):
            layers.append(InvertedResidual(channels, shape, 1 if place else stride, after))
            channels = shape[1]
    return nn.Sequential(*layers, _layer(channels, FEATURES, nn.Hardswish))


def load_pretrained(network: nn.Sequential) -> None:
    """It downloads the weights. They expect RGB, with ImageNet's mean and spread taken out."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    saved = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    gate = ["se.conv_reduce", "se.conv_expand"]
    names = [
        "conv_stem",
        "bn1",
        *(f"blocks.0.0.{part}" for part in ["conv_dw", "bn1", *gate, "conv_pw", "bn2"]),
    ]
    for number, stage in enumerate(STAGES[1:], 1):
        for place, shape in enumerate(stage):
            parts = ["conv_pw", "bn1", "conv_dw", "bn2", *(gate if shape[3] else []), "conv_pwl", "bn3"]
            names += [f"blocks.{number}.{place}.{part}" for part in parts]
    layers = [each for each in network.modules() if isinstance(each, nn.Conv2d | nn.BatchNorm2d)]
    for layer, name in zip(layers, [*names, "blocks.5.0.conv", "blocks.5.0.bn1"], strict=True):
        layer.load_state_dict({key: saved[f"{name}.{key}"] for key in layer.state_dict()})
