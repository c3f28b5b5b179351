"""Making dishes of the recipes in a book that have a photo."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from pita_core.recipes.dish import Dish
from pita_core.recipes.recipe import SPLITS, Finding
from pita_core.recipes.report import Report
from pita_core.recipes.shelf import Shelf
from pita_core.recipes.splits import DROPPED

_COLUMNS = ("row", "id", "title", "prints", "photos", "photo_keys", "spellings", "grams", "guessed")


def dishes_of(shelf: Shelf, book: Path, find: Callable[[str], int | None], report: Report) -> Iterator[Dish]:
    for batch, splits in shelf.batches(book, _COLUMNS):
        kept = (splits != DROPPED) & (np.asarray(pc.list_value_length(batch["photos"])) > 0)
        for row, split in zip(batch.filter(kept).to_pylist(), splits[kept], strict=True):
            yield _dish(row, SPLITS[split], find, report)


def _dish(row: dict[str, Any], split: str, find: Callable[[str], int | None], report: Report) -> Dish:
    amounts: dict[int | None, float] = defaultdict(float)
    for spelling, grams in zip(row["spellings"], row["grams"], strict=True):
        if grams:
            amounts[find(spelling)] += grams
    total = sum(amounts.values())
    unnamed = amounts.pop(None, 0.0)
    guessed = sum(grams for grams, guess in zip(row["grams"], row["guessed"], strict=True) if guess)
    fault = "guessed" if guessed > total / 2 else "outside the vocabulary" if unnamed > total / 2 or not amounts else ""
    if fault:
        report.add(Finding(row["row"], f"Left out of amounts: most of the dish's weight is {fault}", row["title"] or row["id"]))
    report.count(f"dishes with a photo in {split}")
    return Dish(
        id=row["id"] or f"row {row['row']}",
        title=row["title"],
        split=split,
        prints=row["prints"],
        photos=row["photos"],
        photo_keys=row["photo_keys"],
        ingredients=[id for id in amounts if id],
        grams=[float(f"{grams:.4g}") for grams in amounts.values()],
        unnamed_grams=round(unnamed, 1),
        weighed=not fault,
    )
