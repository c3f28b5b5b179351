"""Giving each new recipe its split, with every copy of a recipe or photo on one side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pita_core.recipes.recipe import SPLITS, Finding
from pita_core.recipes.report import Report
from pita_core.records import read_batches

TRAIN, VAL, TEST = range(len(SPLITS))
DROPPED = -1
_HASHED = (TRAIN,) * 7 + (VAL,) + (TEST,) * 2


@dataclass(frozen=True, slots=True)
class Entry:
    row: int
    prints: list[int]  # the recipe's fingerprint, then each photo's
    split: str  # as the source gave it, if at all


def entries_of(book: Path) -> list[Entry]:
    return [
        Entry(**row)
        for batch in read_batches(book, ["row", "prints", "split"])
        for row in batch.to_pylist()
    ]


def assign_splits(
    entries: Sequence[Entry], known: Mapping[int, int], report: Report
) -> NDArray[np.int8]:
    """Each entry's split, or `DROPPED`. `known` has the split of each fingerprint stored so far."""
    families = _families(entries)
    stored: dict[int, int] = {}
    given: dict[int, int] = {}
    hashed: dict[int, tuple[int, bool]] = {}
    for family, entry in zip(families, entries, strict=True):
        for split in (known[p] for p in entry.prints if p in known):
            stored[family] = max(stored.get(family, TRAIN), split)
        if entry.split in SPLITS:
            given[family] = max(given.get(family, TRAIN), SPLITS.index(entry.split))
        elif len(entry.prints) > 1:
            hashed[family] = min(
                hashed.get(family, (2**63, False)), (entry.prints[0], bool(entry.split))
            )

    splits = np.empty(len(entries), dtype=np.int8)
    seen: set[tuple[int, ...]] = set()
    for i, (family, entry) in enumerate(zip(families, entries, strict=True)):
        side = stored.get(
            family, given.get(family, _by_hash(*hashed[family]) if family in hashed else TRAIN)
        )
        why = _why_dropped(entry, side, family in stored, known, seen)
        if why:
            report.add(Finding(entry.row, f"Set aside: {why}"))
        else:
            seen.add(tuple(entry.prints))
        splits[i] = DROPPED if why else side
    return splits


def _by_hash(fingerprint: int, never_test: bool) -> int:
    split = _HASHED[fingerprint % len(_HASHED)]
    return TRAIN if never_test and split == TEST else split


def _why_dropped(
    entry: Entry, side: int, stored: bool, known: Mapping[int, int], seen: set[tuple[int, ...]]
) -> str:
    is_dish = len(entry.prints) > 1
    wanted = side if is_dish else TRAIN
    if entry.split in SPLITS:
        wanted = SPLITS.index(entry.split)
    if wanted != side or (stored and side != TRAIN):
        return f"the same recipe or photo is in {SPLITS[side]}"
    if all(p in known for p in entry.prints):
        return "already in the project"
    return "a repeat of an earlier row" if is_dish and tuple(entry.prints) in seen else ""


def _families(entries: Sequence[Entry]) -> list[int]:
    """Entries that share a fingerprint, directly or through others, get the same number."""
    prints = np.fromiter((p for entry in entries for p in entry.prints), dtype=np.int64)
    owners = np.repeat(np.arange(len(entries)), [len(entry.prints) for entry in entries])
    _, first, which = np.unique(prints, return_index=True, return_inverse=True)
    links = coo_array(
        (np.ones(len(prints), dtype=bool), (owners, owners[first][which])),
        shape=(len(entries),) * 2,
    )
    families: list[int] = connected_components(links, directed=False)[1].tolist()
    return families
