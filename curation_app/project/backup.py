"""A consistent copy of a project, made while people work."""

import shutil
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
            for source in (folder / name for name in _KEPT):
                if source.is_dir():
                    shutil.copytree(
                        source,
                        draft / source.name,
                        ignore=shutil.ignore_patterns(".*", "process.json"),
                    )
                elif source.exists():
                    shutil.copy2(source, draft)
            draft.replace(out)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return out
