"""Dealing cards to the person reviewing."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from math import ceil

from curation_app.project.cards import Card, card_of
from curation_app.project.decisions import places_of
from curation_app.project.leases import Ids
from curation_app.project.state import State
from curation_app.project.topic import Topic
from pita_core.curation.agreement import pace_of
from pita_core.curation.decisions import VERDICTS, Force, Kind
from pita_core.curation.hand import Question
from pita_core.curation.pairs import Pair
from pita_core.curation.queue import HAND

_SMALLEST_HAND = 6
_RECENT = 12


@dataclass(frozen=True)
class Answered:
    id: str
    kind: Kind
    card: Card


@dataclass(frozen=True)
class Deal:
    cards: list[Card]
    recent: list[Answered]  # this person's last answers, the newest first
    proposed: int
    left: int  # proposed pairs and owed opinions that this person could still be asked
    held_by_others: int
    seconds_a_pair: float | None
    fault: str  # why no pairs are proposed, if that is the vectors' fault


class Review(Topic):
    def deal(
        self, *, guided: bool = False, busy: Collection[Ids] = (), holding: Collection[Ids] = ()
    ) -> Deal:
        """Lease this person their next cards. `guided` adds suggestions from below the threshold.

        `busy` pairs are on their screen, or answered and not stored yet. `holding` are the cards
        that their browser has ahead: it may show one before this answer arrives, so they stay
        leased for one more round.
        """
        person = self._who().name
        with self._state.current() as now:
            queue, ids = now.queue, now.vocabulary.ids
            others, held = now.leases.of_others(person)
            leased = {
                pair: count for two, count in held.items() if (pair := now.vocabulary.pair(*two))
            }
            left = queue.left(person)
            # Cards held ahead are kept from everybody else, so a team holds fewer each.
            size = min(HAND, max(_SMALLEST_HAND, 2 * HAND // (others + 1)))
            if others and not guided:
                size = min(size, max(1, ceil(left / (others + 1)) - len(busy)))
            questions = queue.deal(
                person, guided=guided, busy=_places(now, busy), leased=leased, size=size
            )
            dealt = [(ids[q.pair[0]], ids[q.pair[1]]) for q in questions]
            now.leases.grant(person, [*busy, *holding, *dealt])
            hidden = queue.hidden_from(person)
            return Deal(
                cards=[card_of(queue, question, hidden) for question in questions],
                recent=list(islice(_answered(now, person, hidden), _RECENT)),
                proposed=len(now.pantry.proposed),
                left=left,
                held_by_others=len(leased),
                seconds_a_pair=pace_of(queue.ledger.by_person.get(person, [])[-40:]),
                fault=now.pantry.dataset.manifest.vectors_fault,
            )

    def card(self, a: str, b: str) -> Card:
        """Any pair, as the card would show it to this person."""
        with self._state.current() as now:
            question = Question(places_of(now.vocabulary, (a, b)))
            return card_of(now.queue, question, now.queue.hidden_from(self._who().name))

    def guidelines(self) -> str:
        with self._state.current() as now:
            return now.options.guidelines


def _places(now: State, pairs: Collection[Ids]) -> list[Pair]:
    return [pair for two in pairs if (pair := now.vocabulary.pair(*two))]


def _answered(now: State, person: str, hidden: set[Pair]) -> Iterable[Answered]:
    for row in reversed(now.ledger.by_person.get(person, ())):
        is_an_answer = (
            row.kind in (*VERDICTS, Kind.SKIP) and row.force is Force.OPINION and not row.batch
        )
        if (
            is_an_answer
            and not now.ledger.is_taken_back(row)
            and (pair := now.vocabulary.pair(row.a, row.b))
        ):
            yield Answered(row.id, row.kind, card_of(now.queue, Question(pair), hidden))
