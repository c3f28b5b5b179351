"""Deciding pairs away from the card, and one pair's history."""

from collections.abc import Sequence

import streamlit as st

from curation_app.clock import when
from curation_app.project import Project
from curation_app.project.decisions import Entry, Names
from curation_app.views.feedback import act
from curation_app.views.text import plain
from pita_core.curation.decisions import VERDICTS, Force, Kind, Standing

_ICONS = {Kind.APPROVE: "check", Kind.REJECT: "close"}
_COLOURS = {Kind.APPROVE: "green", Kind.REJECT: "red"}
_VERBS = {Force.RULING: "Rule", Force.GOLD: "Gold"}
_PAST = {Kind.APPROVE: Standing.APPROVED, Kind.REJECT: Standing.REJECTED}


def decide(
    project: Project, pairs: Sequence[Names], kind: Kind, force: Force = Force.OPINION
) -> None:
    """A button's callback. It says so if the decision does not settle a pair its way."""
    what = f"{pairs[0][0]} with {pairs[0][1]}" if len(pairs) == 1 else f"{len(pairs):,} pairs"
    act(lambda: project.decisions.decide(pairs, kind, force), f"{_PAST[kind].capitalize()} {what}.")
    message, target, failed = st.session_state["feedback"]
    outweighed = (project.decisions.standing(*pair) is not _PAST[kind] for pair in pairs[:200])
    if not failed and (count := sum(outweighed)):
        message += f" A ruling or other people's opinions outweigh yours on {count}."
        st.session_state["feedback"] = (message, target, False)


def decision_buttons(
    project: Project,
    pairs: Sequence[Names],
    key: str,
    force: Force,
    kinds: Sequence[Kind] = VERDICTS,
) -> None:
    """The pairs are part of each button's key, so a click cannot land on others.

    The page's style colours a button by the start of its key.
    """
    for kind in kinds:
        st.button(
            kind.capitalize() if force is Force.OPINION else f"{_VERBS[force]}: {kind}",
            icon=f":material/{_ICONS[kind]}:",
            key=f"decide-{kind} {key} {hash(tuple(pairs))}",
            disabled=not pairs,
            on_click=decide,
            args=(project, pairs, kind, force),
        )


def coloured(kind: Kind, text: str) -> str:
    return f":{_COLOURS[kind]}[**{plain(text)}**]" if kind in _COLOURS else plain(text)


def show_history(history: Sequence[Entry]) -> None:
    lines = []
    for entry in history:
        said = entry.kind + ("" if entry.force is Force.OPINION else f" ({entry.force})")
        text = f": {entry.text}" if entry.text else ""
        if entry.counts:
            line = f"{plain(entry.annotator)} · {coloured(entry.kind, said)}{plain(text)}"
        else:
            line = f":gray[{plain(f'{entry.annotator} · {said}{text} · taken back or set aside')}]"
        lines.append(f":gray[{plain(when(entry.at))}] · {line}")
    st.markdown("  \n".join(lines) or "Nobody has decided this pair yet.")
