"""Photos to features, with a frozen pretrained encoder."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from pita_core.model.device import best_device
from pita_core.pretrained import from_pretrained

SIGLIP = "google/siglip2-base-patch16-224"


class PhotoEncoder:
    """SigLIP 2's image tower. The first use downloads it."""

    def __init__(self) -> None:
        from transformers import AutoImageProcessor, SiglipVisionModel

        self._device = best_device()
        self._prepare = from_pretrained(AutoImageProcessor, SIGLIP)
        self._tower = from_pretrained(SiglipVisionModel, SIGLIP).eval().to(self._device)

    @torch.inference_mode()
    def __call__(self, photos: Sequence[Image.Image]) -> NDArray[np.float16]:
        """Features of shape (photos, dimensions)."""
        pixels = self._prepare(list(photos), return_tensors="pt").pixel_values
        output = self._tower(pixels.to(self._device))
        features = torch.cat([output.pooler_output, output.last_hidden_state.mean(dim=1)], dim=1)
        return np.asarray(features.cpu(), dtype=np.float16)
