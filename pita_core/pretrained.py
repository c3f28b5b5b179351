"""Loading a pretrained model, which is the only time that PITA uses the network."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pita_core.errors import PitaError


def from_pretrained(kind: Any, name: str) -> Any:
    """`kind.from_pretrained(name)`, asking the hub only when this machine lacks the model."""
    from transformers.utils import logging

    logging.set_verbosity_error()  # loading one tower of two lists all the weights left out
    logging.disable_progress_bar()
    with suppress(OSError):
        return kind.from_pretrained(name, local_files_only=True)
    logging.enable_progress_bar()
    try:
        return kind.from_pretrained(name)
    except OSError as error:
        raise PitaError(
            f"The model {name} is not on this machine and could not be downloaded from "
            "huggingface.co. Connect to the internet and try again; it is needed only once."
        ) from error


def bytes_downloaded(name: str) -> int:
    """How much of a model is in the hub's cache, files still on their way included."""
    from huggingface_hub.constants import HF_HUB_CACHE

    total = 0
    for file in Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "blobs").glob("*"):
        with suppress(FileNotFoundError):  # a finished file is renamed
            total += file.stat().st_size
    return total
