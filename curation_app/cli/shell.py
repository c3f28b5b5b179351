"""What all commands share: options, progress on standard error, and printing."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from curation_app.project import Project
    from pita_core.progress import Progress, Step

PATH = click.Path(path_type=Path)

project_option = click.option(
    "--project",
    "folder",
    type=PATH,
    metavar="DIR",
    default=lambda: click.get_current_context().obj or "pita-project",
    help="The project's folder.  [default: pita-project]",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")


def opened(folder: Path) -> "Project":
    """The project, which is closed when the command ends."""
    from curation_app.project import Project

    return click.get_current_context().with_resource(closing(Project.open(folder)))


def say(text: str) -> None:
    """To standard error, which keeps standard output for results."""
    click.echo(text, err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, default=vars, ensure_ascii=False, indent=2))


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """A bar for each stage, or a line every half minute where there is no terminal."""
    from tqdm import tqdm

    bar: Any = None

    def show(step: "Step") -> None:
        nonlocal bar
        if bar is None or bar.desc != step.stage:
            if bar is not None:
                bar.close()
            bare = (
                {} if step.total or step.stage.startswith("Reading") else {"bar_format": "{desc}"}
            )
            bar = tqdm(
                desc=step.stage,
                total=step.total,
                initial=step.done,
                unit="",
                mininterval=0.2 if sys.stderr.isatty() else 30,
                **bare,
            )
        if step.held_back_loss is not None:
            bar.set_postfix_str(f"held-back loss {step.held_back_loss:.4g}", refresh=False)
        bar.update(step.done - bar.n)

    try:
        yield show
    except KeyboardInterrupt:
        raise click.ClickException(
            "Interrupted. Nothing is lost, and the same command goes on from where this one "
            "stopped."
        ) from None
    finally:
        if bar is not None:
            bar.close()
