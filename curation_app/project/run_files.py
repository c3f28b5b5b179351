"""Taking a run out of a project as one folder, and bringing one home."""

import re
import shutil
import zipfile
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from curation_app.project.run import (
    PREDICTIONS,
    REQUEST,
    RESULT,
    SNAPSHOT,
    UPPER_BOUND,
    WEIGHTS,
    Run,
)
from curation_app.project.topic import Topic
from pita_core.errors import PitaError
from pita_core.files import replacing
from pita_core.model.reports import HEADINGS, as_markdown, cells_of, markdown
from pita_core.model.settings import ENCODERS
from pita_core.tables import write_table

_NEEDED = (REQUEST, SNAPSHOT, RESULT, WEIGHTS, PREDICTIONS, "outcome.json")
_FILES = (*_NEEDED, UPPER_BOUND, "device.json", "steps.jsonl", "log.txt")
_MAX_BYTES = 4 * 2**30


class RunFiles(Topic):
    def export(self, out: Path | str, run: str | None = None) -> None:
        """A zip of one folder: the run's files, its vocabulary and groups, and a model card."""
        self._researcher()
        found, out = Run.finished(self._state.folder, run), Path(out)
        if out.suffix.lower() != ".zip":
            raise PitaError(f"{out.name} must end in .zip.")
        snapshot = found.snapshot
        with (
            TemporaryDirectory() as extra,
            replacing(out) as draft,
            zipfile.ZipFile(draft, "w") as archive,
        ):
            write_table(
                Path(extra, "vocabulary.csv"),
                ["id", "ingredient"],
                zip(snapshot.ids.tolist(), snapshot.names, strict=True),
            )
            write_table(
                Path(extra, "groups.csv"),
                ["ingredient", "group"],
                zip(snapshot.names, snapshot.group_names, strict=True),
            )
            Path(extra, "README.md").write_text(_model_card(found), encoding="utf-8")
            for file in (*(found.folder / name for name in _FILES), *Path(extra).iterdir()):
                if file.exists():
                    archive.write(file, f"{found.id}/{file.name}")

    def bring_home(self, source: Path | str) -> Run:
        """Add a run that a backup of this project trained: its folder, or its zip."""
        self._researcher()
        source = Path(source).resolve()
        (self._state.folder / "runs").mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self._state.folder / "runs", prefix=".") as drafts:
            run = Run(_copied(source, Path(drafts)))
            if not all((run.folder / name).exists() for name in _NEEDED) or not run.is_finished:
                raise PitaError(
                    f"{source.name} is not a finished run. Name a run's folder, or the zip from "
                    "`pita export run`."
                )
            # In another project the same ids mean other ingredients.
            if (
                run.request.project != self._state.project_id
                or not (self._state.folder / "data" / run.request.dataset).is_dir()
            ):
                raise PitaError(
                    f"Run {run.id} was trained on another project, or on recipes that this one "
                    "lacks. Train on a `pita backup` of this one."
                )
            home = self._state.folder / "runs" / run.id
            if home.exists():
                raise PitaError(f"Run {run.id} is here already.")
            run.folder.replace(home)
        return Run(home)


def _copied(source: Path, drafts: Path) -> Path:
    """A run's files are taken by name, so no path in an archive is followed."""
    if not (source.is_dir() or zipfile.is_zipfile(source)):
        raise PitaError(f"{source} is neither a run's folder nor a zip file.")
    root: Path | zipfile.Path = source
    if not source.is_dir():
        with zipfile.ZipFile(source) as archive:
            if (
                sum(entry.file_size for entry in archive.infolist()) > _MAX_BYTES
                or archive.testzip()
            ):
                raise PitaError(
                    f"{source.name} is damaged, or unpacks to over {_MAX_BYTES >> 30} GB."
                )
        root = next(
            (entry for entry in zipfile.Path(source).iterdir() if (entry / REQUEST).exists()),
            source,
        )
    folder = drafts / re.sub(r"[^\w-]", "-", root.name)
    folder.mkdir()
    for name in _FILES:
        if (root / name).is_file():
            with (root / name).open("rb") as original, (folder / name).open("wb") as copy:
                shutil.copyfileobj(original, copy)
    return folder


def _model_card(run: Run) -> str:
    request, scores, snapshot = run.request, run.scores(), run.snapshot
    rows = {"This run": scores.metrics} | {
        name.replace("_", " "): metrics for name, metrics in scores.baselines.items()
    }
    sources = ", ".join(report.source for report in run.dataset.manifest.reports)
    tuned = "fine-tuned" if request.settings.fine_tune else "frozen"
    return f"""\
# {run.title}

It predicts a dish's ingredients and their grams per 1000 g from one photo. It was trained with
PITA, after Li, Han, Guerrero and Pavlovic, "Picture-to-Amount", arXiv 2010.08727.

- Started {datetime.fromtimestamp(request.at):%Y-%m-%d} by {as_markdown(request.by)},
  on {run.device()}, with seed {request.settings.seed}.
- Image encoder: `{ENCODERS[request.settings.encoder]}`, {tuned}.
- Data: {as_markdown(sources)}. The terms of those sources apply to the weights.
- {len(snapshot.names):,} ingredients (`vocabulary.csv`)
  in {len(set(snapshot.group_names)):,} groups, single ones included (`groups.csv`).

## Figures on {scores.dishes:,} {scores.split} dishes

{markdown([["Model", *HEADINGS], *([name, *cells_of(metrics)] for name, metrics in rows.items())])}
They depend on the groups: merging groups improves all of them with no change to the model.

## Limits

The amounts are those of a recipe before cooking, mostly converted from volumes and counts. They
are estimates for research, and unfit for allergens or medical diets.

## Use

`pita import run` adds this folder to the project that it came from, and `pita predict` uses it.
"""
