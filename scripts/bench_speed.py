"""Times the pages, the commands and the Python calls, on projects of three sizes.

Usage: python -m scripts.bench_speed [starter|paper|tenfold]...

The generated projects were not tuned to. `tenfold` has 16,000 ingredients, 100,000 decisions and
ten times the paper's dishes. Training times are in `bench_model`.
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page
from threadpoolctl import threadpool_limits

from curation_app.project import Project
from scripts.driving import PITA, Server, chromium
from scripts.measuring import p95, peak_megabytes, report, seconds
from scripts.synthetic import add_decisions, generated

# Each page, and what shows that it is drawn.
PAGES = {
    "Add pairs": "text=Choose an ingredient to see",
    "All pairs": "text=matching pairs listed",
    "Groups": ".st-key-map .main-svg",
    "Train": "text=Retrain & evaluate",
    "Predict": "text=Predicting needs",
    "Team": "text=Set aside one person",
    "Data": "text=Rename it, merge it",
    "Review": "[data-testid=pair-card]",
}


def starter(folder: Path) -> Project:
    project = Project.create(folder)
    project.imports.example_groups()
    project.decisions.approve("lard", "ghee")
    return project


def of_size(ingredients: int, decisions: int, dishes: int) -> Callable[[Path], Project]:
    def make(folder: Path) -> Project:
        project = generated(folder, ingredients, dishes, seed=7, features=8)
        add_decisions(project, decisions, seed=7)
        return project

    return make


SIZES = {
    "starter": starter,
    "paper": of_size(1400, 10_000, 80_000),
    "tenfold": of_size(16_000, 100_000, 800_000),
}


def calls(project: Project) -> None:
    """After each decision and each undo: the groups, a block of M, and the next cards."""

    def read() -> None:
        project.groups.of(names[0])
        project.groups.distances().block(slice(64))
        project.review.deal(guided=True)

    names, draw = project.ingredients.names(), random.Random(0)
    report("  first cards, s", seconds(read))
    times = []
    with threadpool_limits(1):
        for _ in range(40):
            card = draw.choice(project.review.deal(guided=True).cards)
            id = project.decisions.approve(card.a.name, card.b.name)
            times.append(seconds(read))
            project.decisions.undo(id)
            times.append(seconds(read))
    report(
        "  groups, M and cards after a decision or an undo: median, p95, ms",
        f"{1000 * median(times):.1f}, {1000 * p95(times):.1f}",
    )
    report(
        "  a decision, ms",
        1000 * median(seconds(project.decisions.reject, *draw.sample(names, 2)) for _ in range(20)),
    )
    for name, call in {
        "status": project.status,
        "groups.all": project.groups.all,
        "groups.attention": project.groups.attention,
        "decisions.table": project.decisions.table,
        "team.agreement": project.team.agreement,
    }.items():
        report(f"  {name}, ms", 1000 * min(seconds(call), seconds(call)))


def commands(project: Project, scratch: Path) -> None:
    (scratch / "lines.txt").write_text("2 cups flour\n" * 100)
    listed = [
        "--help",
        "status",
        "parse lines.txt",
        *(
            f"export {what} --out {what}.{ending}"
            for what, ending in (
                ("groups", "csv"),
                ("decisions", "csv"),
                ("log", "csv"),
                ("matrix", "npz"),
                ("graph", "graphml"),
            )
        ),
        "import decisions decisions.csv",
        "import log log.csv",
        "simulate --truth groups.csv --policy guided --answers 100",
        "take-back",
        "runs",
        "invite",
        "backup copy",
    ]
    for command in listed:
        arguments = [*PITA, *command.split(), "--project", str(project.folder)]
        report(
            f"  pita {command}, s",
            seconds(
                lambda a: subprocess.run(a, cwd=scratch, capture_output=True, check=True), arguments
            ),
        )


def until_drawn(page: Page, title: str) -> None:
    """Playwright's own waiting backs off to half a second, which is too coarse here."""
    deadline = time.monotonic() + 120
    while not page.locator(PAGES[title]).first.is_visible():
        if time.monotonic() > deadline:
            raise TimeoutError(title)
        time.sleep(0.04)


def pages(project: Project) -> None:
    def show(page: Page, title: str) -> None:
        page.get_by_role("link", name=title).first.click()
        until_drawn(page, title)

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        started = time.perf_counter()
        with Server(project.folder) as server:
            page.goto(f"{server.url}/?annotator=ana")
            until_drawn(page, "Review")
            report("  from `pita` to the first pair, s", time.perf_counter() - started)
            time.sleep(8)  # it goes on loading what other pages need
            report(
                "  the server's peak memory while reviewing, MB", peak_megabytes(server.process.pid)
            )
            times: dict[str, list[float]] = {title: [] for title in PAGES}
            for title in [*PAGES] * 2:
                time.sleep(1)
                times[title].append(seconds(show, page, title))
            for title, (first, again) in times.items():
                report(f"  {title}: first visit and second, s", f"{first:.2f}, {again:.2f}")
            report(
                "  the server's peak memory after every page, MB",
                peak_megabytes(server.process.pid),
            )


if __name__ == "__main__":
    for size in sys.argv[1:] or SIZES:
        with TemporaryDirectory() as folder:
            made = SIZES[size](Path(folder, "project"))
            print(size, made.status())
            calls(made)
            pages(made)
            commands(made, Path(folder))
