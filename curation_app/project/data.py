"""Making a project's data set, and adding recipes to it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from filelock import FileLock, Timeout

from curation_app.jobs import Job, Status
from curation_app.project.state import DATABASE
from curation_app.project.topic import Topic
from db import ingredients, settings
from db.database import Database
from pita_core.curation.decisions import new_id
from pita_core.dataset import STARTER, Dataset
from pita_core.errors import PitaError
from pita_core.files import replacing, write_json
from pita_core.progress import Progress, silent
from pita_core.recipes.report import Report
from pita_core.sources import Sources

WORKSHOP = Path("cache", "import")


class Data(Topic):
    def reports(self) -> list[Report]:
        """One for each source imported, the oldest first."""
        return self.dataset().manifest.reports

    def dataset(self) -> Dataset:
        with self._state.current() as now:
            return now.pantry.dataset

    def is_starter(self) -> bool:
        """Whether the project was made from the starter."""
        dataset = self.dataset()
        return "starter" in (dataset.folder.name, dataset.manifest.inherited)

    def add(
        self, sources: Sources, *, retrain_vectors: bool = False, progress: Progress = silent
    ) -> list[Report]:
        """Import more recipes, or vectors, or retrain the vectors. If it fails, nothing changes."""
        self._researcher()
        with _one_import_at_a_time(self._state.folder):
            previous = self.dataset()
            dataset = _build(self._state.folder, previous, sources, retrain_vectors, progress)
            with self._state.database.writing() as connection:
                ingredients.register(connection, dataset.ingredients)
                settings.write(connection, dataset=dataset.folder.name)
            shutil.rmtree(self._state.folder / WORKSHOP, ignore_errors=True)
        return dataset.manifest.reports[len(previous.manifest.reports) :]

    def start_adding(self, sources: Sources, *, retrain_vectors: bool = False) -> Job:
        """As `add`, in a worker process."""
        self._researcher()
        with _one_import_at_a_time(self._state.folder):
            if (job := self.job()) and job.outcome().status is Status.RUNNING:
                raise PitaError("An import is running already. Wait for it to end.")
            job = Job(self._state.folder / "cache" / "import-job")
            shutil.rmtree(job.folder, ignore_errors=True)
            given = {
                key: str(value.absolute()) if isinstance(value, Path) else value
                for key, value in asdict(sources).items()
            }
            write_json(
                job.folder / "request.json", {"sources": given, "retrain_vectors": retrain_vectors}
            )
            job.launch("import", str(self._state.folder), job.folder.name)
        return job

    def job(self) -> Job | None:
        """The last import that a page started."""
        folder = self._state.folder / "cache" / "import-job"
        return Job(folder) if (folder / "process.json").exists() else None

    def keep_upload(self, files: dict[str, bytes]) -> Path:
        """Store uploaded files together in the project, and return their folder."""
        self._researcher()
        folder = self._state.folder / "uploads" / new_id()[:8]
        for name, content in files.items():
            with replacing(folder / safe_name(name)) as draft:
                draft.write_bytes(content)
        return folder


def safe_name(uploaded: str) -> str:
    """An uploaded file's name without any folder in it."""
    return Path(uploaded.replace("\\", "/")).name.lstrip(".") or "upload"


def create(folder: Path, sources: Sources, progress: Progress) -> None:
    """The database is written last, so a folder holds either a whole project or none."""
    from_starter = sources == Sources()
    if not from_starter and not (sources.recipes or sources.corpus):
        raise PitaError("Give the recipes too, with --recipes or --corpus.")
    if folder.exists() and not folder.is_dir():
        raise PitaError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with _one_import_at_a_time(folder):
        if (folder / DATABASE).exists():
            raise PitaError(
                f"{folder} holds a project already. Name another folder with --project."
            )
        if any(folder.glob("runs/*/run.json")) or (folder / f"{DATABASE}-wal").exists():
            raise PitaError(
                f"{folder} holds a project whose {DATABASE} is missing. Restore it from a backup."
            )
        if from_starter and any((folder / WORKSHOP).glob("*.json")):
            raise PitaError(
                f"A `pita init` in {folder} did not finish. Run it again to resume, or delete "
                "the folder."
            )
        dataset = (
            _copy_starter(folder)
            if from_starter
            else _build(folder, None, sources, False, progress)
        )
        write_database(folder, dataset)
        shutil.rmtree(folder / WORKSHOP, ignore_errors=True)


def write_database(folder: Path, dataset: Dataset) -> None:
    """Make a project of `folder`, whose `data/` holds `dataset`."""
    with replacing(folder / DATABASE) as draft:
        database = Database.create(draft)
        with database.writing() as connection:
            ingredients.register(connection, dataset.ingredients)
            settings.write(connection, project_id=new_id(), dataset=dataset.folder.name)
        database.close()


def _copy_starter(folder: Path) -> Dataset:
    # Without their modes, which are read-only in some installations.
    for source, target in (("data", "data/starter"), ("features", "features")):
        for file in (path for path in (STARTER / source).rglob("*") if path.is_file()):
            with replacing(folder / target / file.relative_to(STARTER / source)) as draft:
                shutil.copyfile(file, draft)
    return Dataset(folder / "data" / "starter")


def _build(
    folder: Path, previous: Dataset | None, sources: Sources, retrain: bool, progress: Progress
) -> Dataset:
    from pita_core.building import Build

    target = folder / "data" / new_id()[:8]
    try:
        return Build(previous, folder / WORKSHOP, folder / "features", progress).run(
            sources, target, retrain=retrain
        )
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise


@contextmanager
def _one_import_at_a_time(folder: Path) -> Iterator[None]:
    try:
        with FileLock(folder / ".import.lock", timeout=3):
            yield
    except Timeout:
        raise PitaError(f"Another import is running in {folder}. Wait for it to end.") from None
