"""Writing a file so that a reader sees either all of it or none, and reading it back."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pita_core.errors import PitaError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, and rename it to `path` once it is on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def ending_of(path: Path, *allowed: str) -> str:
    """The ending, in lower case, that picks the format of a file to be written."""
    if (ending := path.suffix.lower()) not in allowed:
        *others, last = allowed
        raise PitaError(
            f"{path.name} must end in {', '.join(others)}{' or ' * bool(others)}{last}."
        )
    return ending


def write_json(path: Path, value: object) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, error: Exception) -> PitaError:
    return PitaError(f"{path} is damaged or missing ({error}). Restore it from a backup.")
