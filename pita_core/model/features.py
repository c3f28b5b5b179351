"""The cache that lets each photo be encoded once."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from pita_core.errors import PitaError
from pita_core.files import replacing
from pita_core.progress import Progress, Step, silent
from pita_core.recipes.photos import open_photo

_BATCH = 16
_PHOTOS_PER_FILE = 128  # the most work that an interruption can cost


class FeatureCache:
    """A folder of safetensors files, each with some photos' `keys` and `features`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, keys: NDArray[np.int64]) -> NDArray[np.float16]:
        """Features of shape (keys, dimensions)."""
        stored = self._stored()
        if missing := sum(key not in stored for key in keys.tolist()):
            raise PitaError(f"{self.folder} lacks the features of {missing} photos.")
        return np.stack([stored[key] for key in keys.tolist()])

    def fill(self, photos: Mapping[int, Path], progress: Progress = silent) -> None:
        """Encode those of `photos`, given by key, that are not here yet."""
        stored = self._stored()
        missing = [key for key in photos if key not in stored]
        if not missing:
            return
        from pita_core.model.encoder import PhotoEncoder

        done = len(photos) - len(missing)
        progress(Step("Encoding photos", done, len(photos)))
        encode = PhotoEncoder()
        for first in range(0, len(missing), _PHOTOS_PER_FILE):
            keys = missing[first : first + _PHOTOS_PER_FILE]
            features = []
            for start in range(0, len(keys), _BATCH):
                features.append(encode([open_photo(photos[k]) for k in keys[start : start + _BATCH]]))
                done += len(features[-1])
                progress(Step("Encoding photos", done, len(photos)))
            self.store(np.array(keys, dtype=np.int64), np.concatenate(features))

    def store(self, keys: NDArray[np.int64], features: NDArray[np.float16]) -> None:
        with replacing(self.folder / f"{int(keys[0]) % 2**64:016x}.safetensors") as draft:
            save_file({"keys": keys, "features": features}, draft)

    def _stored(self) -> dict[int, NDArray[np.float16]]:
        stored: dict[int, NDArray[np.float16]] = {}
        for file in sorted(self.folder.glob("[!.]*.safetensors")):
            try:
                part = load_file(file)
            except SafetensorError as error:
                raise PitaError(f"The photo features in {file} are damaged: {error}") from error
            stored.update(zip(part["keys"].tolist(), part["features"], strict=True))
        return stored
