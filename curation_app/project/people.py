"""Who is acting, and what their role allows."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from pita_core.errors import PitaError

MAX_NAME = 80


class Role(StrEnum):
    ANNOTATOR = "annotator"
    RESEARCHER = "researcher"


@dataclass(frozen=True)
class Person:
    name: str
    role: Role = Role.RESEARCHER

    @property
    def is_researcher(self) -> bool:
        return self.role is Role.RESEARCHER


# Asked again at each action, so that a revoked invitation stops working in an open tab too.
Who = Callable[[], Person]


def checked_name(name: str) -> str:
    """A name for a person, an ingredient, a group or a snapshot, with its spacing tidied."""
    name = " ".join(name.split())
    if (
        not 0 < len(name) <= MAX_NAME
        or not name.replace("\u200d", "").replace("\u200c", "").isprintable()
    ):
        raise PitaError(f"A name needs 1 to {MAX_NAME} printable characters.")
    return name
