"""Train: the button, the run in progress, and its results."""

from functools import partial

import streamlit as st

from curation_app.clock import when
from curation_app.jobs import Status
from curation_app.project import Project, Settings
from curation_app.project.run import Run
from curation_app.views.downloads import download_button
from curation_app.views.feedback import act, show_feedback
from curation_app.views.live import show_step
from curation_app.views.mistakes import draw_confusions, draw_dishes, draw_errors
from curation_app.views.results import draw_final_report, draw_results, show_curves
from curation_app.views.tabs import draw_tabs
from curation_app.views.text import plain
from pita_core.errors import PitaError
from pita_core.model.settings import DEFAULT, ENCODERS, METHODS


def draw(project: Project) -> None:
    st.title("Train", anchor=False)
    show_feedback(project)
    runs, running = project.runs.all(), project.runs.running()
    _start(project, running is not None)
    if running:
        _progress(project, running)
    elif runs and (outcome := runs[0].outcome()).status is not Status.FINISHED:
        (st.error if outcome.status is Status.FAILED else st.info)(
            f"Run {plain(runs[0].id)}: {outcome.status}. {plain(outcome.reason)}"
        )
    finished = {run.id: run for run in runs if run.is_finished}
    if not runs:
        st.info(
            "No run yet. The button freezes today's groups, trains the photo-to-amounts model "
            "against them, and scores it on the val dishes."
        )
    elif not finished and not running:
        _history(project, runs)
    elif finished:
        # The key changes when a run ends, so that the newest comes on screen.
        chosen = st.selectbox(
            "Run on screen",
            list(finished),
            format_func=lambda id: finished[id].title,
            key=f"run of {next(iter(finished))}",
            width=520,
        )
        run = finished[chosen]
        sections = {
            "Results": draw_results,
            "Dishes": draw_dishes,
            "Ingredients": draw_errors,
            "Confused pairs": draw_confusions,
            "Final report": draw_final_report,
        }
        draw_tabs(
            project,
            "train-tab",
            {name: partial(section, run=run) for name, section in sections.items()}
            | {"History": partial(_history, runs=runs)},
        )


def _start(project: Project, is_running: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = st.selectbox(
            "Method",
            list(METHODS),
            format_func=lambda name: METHODS[name].title,
            width=300,
            help="The default, or a row of the paper's Table II.",
        )
        with st.popover("Settings"):
            encoder = st.selectbox(
                "Image encoder",
                list(ENCODERS),
                index=list(ENCODERS).index(Settings(method).checked().encoder),
                format_func=ENCODERS.__getitem__,
            )
            fine_tune = method != DEFAULT and st.checkbox(
                "Fine-tune the encoder, as the paper does; it wants a GPU"
            )
            settings = Settings(method, encoder, fine_tune, st.number_input("Seed", 0, 10**6))
        lacking = ""
        try:
            project.runs.check(settings)
        except PitaError as error:
            lacking = str(error)

        def start() -> None:
            if not project.runs.running():  # a second click is the same wish
                project.runs.start(settings)

        st.button(
            "Retrain & evaluate",
            type="primary",
            disabled=is_running or bool(lacking),
            on_click=act,
            args=[start],
        )
    if lacking:
        st.warning(plain(lacking))


@st.fragment(run_every=0.5)
def _progress(project: Project, run: Run) -> None:
    if run.outcome().status is not Status.RUNNING:
        st.rerun()
    steps, device = run.steps(), run.device() or "being chosen"
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{plain(run.title)}** is running · Device: {plain(device)}",
                width="stretch",
            )
            st.button("Cancel", on_click=act, args=[project.runs.cancel])
        show_step(steps)
        show_curves(steps, "live")


def _history(project: Project, runs: list[Run]) -> None:
    outcomes = {run.id: run.outcome() for run in runs}
    rows = [
        {
            "Run": run.id,
            "Started": when(run.request.at),
            "By": run.request.by,
            "Method": run.request.settings.title,
            "Seed": run.request.settings.seed,
            "Log rows in its snapshot": run.request.decisions,
            "Device": run.device(),
            "Seconds": round(outcomes[run.id].seconds),
            "Status": outcomes[run.id].status,
        }
        for run in runs
    ]
    st.dataframe(rows, hide_index=True)
    if sum(run.is_finished for run in runs) > 1:
        st.caption(
            "Each run has a yardstick of its own, so their figures are not listed together. "
            "Compare two under Results."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by_id = {run.id: run for run in runs}
        run = by_id[
            st.selectbox(
                "Run to download, delete or read the log of",
                list(by_id),
                key="history-run",
                width=300,
            )
        ]
        if run.is_finished:
            download_button(
                f"run-{run.id}.zip",
                partial(project.run_files.export, run=run.id),
                "Download the run",
            )
        with st.popover("Delete"):
            st.button(
                f"Delete run {plain(run.id)} for good",
                type="primary",
                on_click=act,
                args=(partial(project.runs.delete, run.id), f"Run {run.id} is deleted."),
            )
    show_curves(run.steps(), "history")
    with st.expander("Log"):
        st.code(run.log()[-20_000:], language=None, height=300)
