"""A frozen, pretrained backbone that sees each Motion Fused Frame, and the head that is trained on top."""

import timm
import torch
from torch import nn

from harvest.errors import HarvestError
from segment.track import Array

BACKBONE, PRETRAINED = "tf_efficientnetv2_s.in21k_ft_in1k", True
HIDDEN, DROPOUT = 512, 0.25
EPSILON = 0.05


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class Backbone:
    def __init__(self, flows: int):
        torch.manual_seed(0)
        try:
            model = timm.create_model(BACKBONE, pretrained=PRETRAINED, num_classes=0)
        except (OSError, RuntimeError) as error:
            raise HarvestError(f"timm/{BACKBONE} could not be fetched from huggingface.co") from error
        # The stem stays frozen, so the two axes of flow borrow different colours' filters, and remain apart.
        colours = model.conv_stem.weight.data
        model.conv_stem.weight = nn.Parameter(
            torch.cat([colours, *[colours[:, [0, 2]] / max(flows, 1)] * flows], dim=1)
        )
        self._model = model.eval().to(device(), memory_format=torch.channels_last)

    def __call__(self, fused: Array) -> Array:
        """From (clips, SEGMENTS, planes, size, size) to (clips, SEGMENTS x features)."""
        batch = torch.from_numpy(fused).flatten(0, 1).to(device(), memory_format=torch.channels_last)
        with torch.inference_mode():
            features: Array = self._model(batch).reshape(len(fused), -1).cpu().numpy()
        return features


def make_head(features: int, entries: int) -> nn.Module:
    layers = nn.BatchNorm1d(features), nn.Dropout(DROPOUT), nn.Linear(features, HIDDEN), nn.ReLU(), nn.Dropout(DROPOUT)
    return nn.Sequential(*layers, nn.Linear(HIDDEN, entries)).to(device())


def pointwise_loss(logits: torch.Tensor, relevance: torch.Tensor) -> torch.Tensor:
    """Dynamic loss scaling: the more relevant a sign, the more its error counts."""
    return nn.functional.binary_cross_entropy_with_logits(logits, relevance, 1 / (1 - relevance).clamp(min=EPSILON))
