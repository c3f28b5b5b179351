"""How long jobs say where they are. The caller decides how to show it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    """`done` of `total` in a stage; training stages add their losses."""

    stage: str
    done: int = 0
    total: int | None = None
    loss: float | None = None
    held_back_loss: float | None = None


Progress = Callable[[Step], None]


def silent(step: Step) -> None:
    """Show no progress."""


def counted(
    items: Iterable[T], stage: str, progress: Progress, total: int | None = None, every: int = 1000
) -> Iterator[T]:
    """Yield `items`, reporting every so many."""
    done = 0
    progress(Step(stage, done, total))
    for done, item in enumerate(items, 1):
        yield item
        if done % every == 0:
            progress(Step(stage, done, total))
    progress(Step(stage, done, done))
