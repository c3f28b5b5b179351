"""Deciding pairs away from the card, and one pair's history."""

from collections.abc import Sequence

import streamlit as st

from curation_app.clock import when
from curation_app.project import Project
from curation_app.project.decisions import Entry, Names
from curation_app.views.feedback import act
from pita_core.curation.decisions import Force, Kind, Standing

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


def decision_buttons(project: Project, pairs: Sequence[Names], key: str, force: Force) -> None:
    """The pairs are part of each button's key, so a click cannot land on others."""
    for kind, icon in ((Kind.APPROVE, "check"), (Kind.REJECT, "close")):
        st.button(
            kind.capitalize() if force is Force.OPINION else f"{_VERBS[force]}: {kind}",
            icon=f":material/{icon}:",
            key=f"{key} {kind} {hash(tuple(pairs))}",
            disabled=not pairs,
            on_click=decide,
            args=(project, pairs, kind, force),
        )


def show_history(history: Sequence[Entry]) -> None:
    lines = []
    for entry in history:
        force = "" if entry.force is Force.OPINION else f" ({entry.force})"
        text = f": {entry.text}" if entry.text else ""
        gone = "" if entry.counts else " · taken back or set aside"
        lines.append(f"{when(entry.at)} · {entry.annotator} · {entry.kind}{force}{text}{gone}")
    st.text("\n".join(lines) or "Nobody has decided this pair yet.")
