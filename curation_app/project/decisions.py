"""Deciding pairs, taking decisions back, and looking them up."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from curation_app.project.topic import Topic
from db import log
from pita_core.curation.decisions import (
    ABOUT_A_PAIR,
    VERDICTS,
    Decision,
    Force,
    Kind,
    Standing,
    deciding,
    new_id,
)
from pita_core.curation.ledger import Ledger
from pita_core.curation.pairs import Pair, as_array, cosines, pair_of
from pita_core.curation.vocabulary import Vocabulary
from pita_core.errors import PitaError

MAX_TEXT = 2000
MAX_ID = 64

Names = tuple[str, str]

_FROM_THE_CARD = (*VERDICTS, Kind.SKIP, Kind.NOTE, Kind.FLAG, Kind.UNDO)


@dataclass(frozen=True, slots=True)
class PairRow:
    a: str
    b: str
    cosine: float
    proposed: bool
    standing: Standing
    same_group: bool
    decided_by: str


@dataclass(frozen=True)
class Entry:
    """A row of a pair's history."""

    id: str
    at: float
    annotator: str
    kind: Kind
    force: Force
    text: str
    counts: bool  # false once taken back or set aside


class Decisions(Topic):
    """Each method that writes returns an id for `undo`."""

    def approve(self, a: str, b: str) -> str:
        return self.decide([(a, b)], Kind.APPROVE)

    def reject(self, a: str, b: str) -> str:
        return self.decide([(a, b)], Kind.REJECT)

    def decide(
        self, pairs: Iterable[Names], kind: Kind | str, force: Force | str = Force.OPINION
    ) -> str:
        """Approve or reject all of `pairs` in one step. Only a researcher may rule or mark gold."""
        if kind not in VERDICTS or force not in (Force.OPINION, Force.RULING, Force.GOLD):
            raise PitaError(
                "Decide with 'approve' or 'reject', as an 'opinion', a 'ruling' or 'gold'."
            )
        person = self._who() if force == Force.OPINION else self._researcher()
        return self._record(Decision(Kind(kind), person.name, force=Force(force)), pairs)

    def note(self, a: str, b: str, text: str) -> str:
        return self._record(
            Decision(Kind.NOTE, self._who().name, text=_checked_text(text)), [(a, b)]
        )

    def suggest(self, pairs: Iterable[Names], why: str) -> str:
        """Put `pairs` at the front of the queue, on cards that say `why`."""
        return self._record(
            Decision(Kind.SUGGEST, self._researcher().name, text=_checked_text(why)), pairs
        )

    def undo(self, target: str) -> None:
        """Take back a row or a batch. An annotator can take back only their own."""
        row = Decision(Kind.UNDO, self._who().name, target=target)
        if refused := self.submit([row]):
            raise PitaError(refused[row.id])

    def submit(self, rows: Sequence[Decision]) -> dict[str, str]:
        """Commit rows that a browser made, as this person's opinions.

        Returns why any was refused.
        """
        person, now = self._who(), time.time()
        known = self._state.pantry.known_ids
        refused = {}
        with self._state.database.writing() as connection:
            for row in rows:
                why = _fault(row, known)
                if not why and row.kind is Kind.UNDO:
                    authors = log.authors(connection, row.target)
                    if not authors:
                        why = "There is no such decision to take back."
                    elif authors != {person.name} and not person.is_researcher:
                        why = "Only a researcher can take back somebody else's decision."
                if why:
                    refused[row.id] = why
                else:
                    own = replace(
                        row,
                        annotator=person.name,
                        force=Force.OPINION,
                        batch="",
                        at=min(row.at, now),
                    )
                    log.append(connection, [own])
        return refused

    def standing(self, a: str, b: str) -> Standing:
        with self._state.current() as now:
            return now.seen_by(self._who()).standing(places_of(now.vocabulary, (a, b)))

    def history(self, a: str, b: str) -> list[Entry]:
        with self._state.current() as now:
            return history_of(now.seen_by(self._who()), places_of(now.vocabulary, (a, b)))

    def table(self) -> list[PairRow]:
        """Every pair that is proposed or has a decision, the most similar first."""
        with self._state.current() as now:
            ledger, vocabulary = now.seen_by(self._who()), now.vocabulary
            proposed = now.pantry.proposed
            listed = np.concatenate([as_array(list(ledger.standings)), proposed])
            scale = np.array([len(vocabulary), 1])
            # Decided pairs stay in the order of the log, in which they lie together in memory.
            pairs = listed[np.sort(np.unique(listed @ scale, return_index=True)[1])]
            similar = cosines(vocabulary.word_units, pairs)
            is_proposed = np.isin(pairs @ scale, proposed @ scale)
            together = np.equal(*ledger.groups.labels[pairs].T)
            names, columns = vocabulary.names, (*pairs.T, similar, is_proposed, together)
            rows = [
                PairRow(
                    names[a],
                    names[b],
                    cosine,
                    above,
                    ledger.standing((a, b)),
                    same,
                    decided_by(ledger, (a, b)),
                )
                for a, b, cosine, above, same in zip(*(c.tolist() for c in columns), strict=True)
            ]
        return [rows[i] for i in np.lexsort((pairs @ scale, -similar)).tolist()]

    def _record(self, model: Decision, pairs: Iterable[Names]) -> str:
        with self._state.current() as now:
            vocabulary = now.vocabulary
        places = list(dict.fromkeys(places_of(vocabulary, names) for names in pairs))
        if not places:
            raise PitaError("No pair was given.")
        batch = new_id() if len(places) > 1 else ""
        rows = [
            replace(model, a=vocabulary.ids[a], b=vocabulary.ids[b], batch=batch, id=new_id())
            for a, b in places
        ]
        self._state.record(rows)
        return batch or rows[0].id


def places_of(vocabulary: Vocabulary, names: Names) -> Pair:
    a, b = map(vocabulary.place, names)
    if a == b:
        raise PitaError(
            "A pair needs two different ingredients, and both of these are "
            f"{vocabulary.names[a]!r}."
        )
    return pair_of(a, b)


def decided_by(ledger: Ledger, pair: Pair) -> str:
    rows = deciding(ledger.verdicts(pair)) if pair in ledger.standings else []
    return ", ".join(
        row.annotator + (" (ruling)" if row.force in (Force.RULING, Force.GOLD) else "")
        for row in rows
    )


def history_of(ledger: Ledger, pair: Pair) -> list[Entry]:
    return [
        Entry(r.id, r.at, r.annotator, r.kind, r.force, r.text, ledger.counts(r))
        for r in ledger.by_pair.get(pair, ())
    ]


def _checked_text(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT:
        raise PitaError(f"A note needs 1 to {MAX_TEXT:,} characters.")
    return text.strip()


def _fault(row: Decision, known: frozenset[int]) -> str:
    if row.kind not in _FROM_THE_CARD or not 0 < len(row.id) <= MAX_ID or not row.at > 0:
        return "This is not something that the review card can store."
    if len(row.text) > MAX_TEXT or len(row.target) > 200:
        return f"A note can have at most {MAX_TEXT:,} characters."
    needed = 2 if row.kind in ABOUT_A_PAIR else int(row.kind is Kind.FLAG)
    given = [id for id in (row.a, row.b) if id is not None]
    if (
        len(known.intersection(given)) != needed
        or len(given) != needed
        or (needed and row.a is None)
    ):
        return "It does not name the right number of this project's ingredients."
    return ""
