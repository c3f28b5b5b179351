"""Keeping a page up with decisions and with jobs."""

from collections.abc import Sequence

import streamlit as st

from curation_app.project import Project
from curation_app.views.text import plain
from pita_core.progress import Step


def follow(project: Project, seconds: float = 0.7) -> None:
    """Draw the page again whenever anybody changes the project. Call it before reading anything."""
    drawn = project.version()

    @st.fragment(run_every=seconds)
    def watch() -> None:
        if project.version() != drawn:
            st.rerun()

    watch()


def show_step(steps: Sequence[Step]) -> None:
    """A bar for the last of a job's steps."""
    step = steps[-1] if steps else Step("Starting")
    count = (
        f" · {step.done:,} of {step.total:,}"
        if step.total
        else f" · {step.done:,}" * bool(step.done)
    )
    st.progress(min(1.0, step.done / step.total) if step.total else 0.0, plain(step.stage + count))
