"""A recipe as the readers hand it over."""

from dataclasses import dataclass
from pathlib import Path

SPLITS = ("train", "val", "test")


@dataclass(frozen=True, slots=True)
class Line:
    """An ingredient line. Some files also state its ingredient's name, or its weight."""

    text: str
    name: str | None = None
    grams: float | None = None


@dataclass(frozen=True, slots=True)
class Recipe:
    row: int  # where it stands in its file, as an editor or a spreadsheet counts
    lines: tuple[Line, ...]
    id: str = ""
    title: str = ""
    steps: tuple[str, ...] = ()
    photos: tuple[Path, ...] = ()
    split: str = ""


@dataclass(frozen=True, slots=True)
class Finding:
    """Something in a file that was set aside or worked around. `what` is shared by its kind."""

    row: int
    what: str
    detail: str = ""
