"""A consistent copy of a project, made while people work."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from curation_app.project.state import DATABASE
from curation_app.project.topic import Topic
from pita_core.curation.decisions import new_id
from pita_core.errors import PitaError

_KEPT = ("data", "features", "snapshots", "runs", "uploads", "ontology.csv")


class Backup(Topic):
    def __call__(self, out: Path | str) -> Path:
        """Write a folder that is itself a project."""
        self._researcher()
        folder, out = self._state.folder, Path(out).resolve()
        if out.exists() and not (out.is_dir() and not any(out.iterdir())):
            raise PitaError(f"{out} exists already. Name a new folder.")
        if any(out.is_relative_to(folder / kept) for kept in _KEPT):
            raise PitaError(
                f"{out} lies among the files to be copied. Name a folder outside the project."
            )
        draft = out.with_name(f".{new_id()[:8]}.{out.name}")
        try:
            draft.mkdir(parents=True)
            # The database goes first: every file that it names is complete, and never changes.
            self._state.database.copy_to(draft / DATABASE)
            for file in _files_of(folder):
                (draft / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(folder / file, draft / file)
            draft.replace(out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return out


def _files_of(folder: Path) -> Iterator[Path]:
    """Relative to it. Drafts, which are hidden, and a running job's process id stay behind."""
    for name in _KEPT:
        for path in (folder / name, *(folder / name).rglob("*")):
            file = path.relative_to(folder)
            is_draft = any(part.startswith(".") for part in file.parts)
            if path.is_file() and not is_draft and path.name != "process.json":
                yield file
