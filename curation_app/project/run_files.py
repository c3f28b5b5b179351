"""Taking a run out of a project as one folder, and bringing one home."""

import re
import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from curation_app.project.model_card import model_card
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
from pita_core.files import ending_of, replacing
from pita_core.tables.writing import write_table

_NEEDED = (REQUEST, SNAPSHOT, RESULT, WEIGHTS, PREDICTIONS, "outcome.json")
_FILES = (*_NEEDED, UPPER_BOUND, "device.json", "steps.jsonl", "log.txt")
_MAX_BYTES = 4 * 2**30


class RunFiles(Topic):
    def export(self, out: Path | str, run: str | None = None) -> None:
        """A zip of one folder: the run's files, its vocabulary and groups, and a model card."""
        self._researcher()
        found, out = Run.finished(self._state.folder, run), Path(out)
        ending_of(out, ".zip")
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
            Path(extra, "README.md").write_text(model_card(found), encoding="utf-8")
            for file in (*(found.folder / name for name in _FILES), *Path(extra).iterdir()):
                if file.exists() and file.stat().st_size:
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
