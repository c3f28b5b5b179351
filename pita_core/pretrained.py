"""Loading a pretrained model, which is the only time that PITA uses the network."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from pita_core.errors import PitaError


def from_pretrained(kind: Any, name: str) -> Any:
    """`kind.from_pretrained(name)`, asking the hub only when this machine lacks the model."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from transformers.utils import logging

    logging.set_verbosity_error()  # loading one tower of two lists all the weights left out
    logging.disable_progress_bar()
    try:
        with suppress(OSError):
            return kind.from_pretrained(name, local_files_only=True)
    except SafetensorError as error:
        raise PitaError(
            f"This machine's copy of the model {name} is damaged. Delete {_folder_of(name)}, and "
            "it will be downloaded again."
        ) from error
    logging.enable_progress_bar()
    try:
        # One request first: with no network, the download's own retries take half a minute.
        get_hf_file_metadata(hf_hub_url(name, "config.json"))
        return kind.from_pretrained(name)
    except Exception as error:  # the errors of the hub's HTTP library are no OSErrors
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise PitaError(
            f"The model {name} is not on this machine and could not be downloaded from "
            f"huggingface.co ({cause}). It is needed only once: check the connection and the "
            "room on the disk, and try again."
        ) from error


def bytes_downloaded(name: str) -> int:
    """How much of a model is in the hub's cache, files still on their way included."""
    total = 0
    for file in _folder_of(name).glob("blobs/*"):
        with suppress(FileNotFoundError):  # a finished file is renamed
            total += file.stat().st_size
    return total


def _folder_of(name: str) -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
