"""Commands that make, serve, share and copy a project."""

import os
import sys
import threading
import webbrowser
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from curation_app.cli.shell import (
    PATH,
    json_option,
    opened,
    print_json,
    progress_bars,
    project_option,
    say,
)
from pita_core.sources import MAX_INGREDIENTS, Sources

_ADDRESS = Path("cache", "address.txt")  # where the server last listened, for `invite`


@click.command()
@project_option
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Any other address requires sign-in."
)
@click.option("--port", type=click.IntRange(1, 65535), default=8501, show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def serve(folder: Path, host: str, port: int, no_browser: bool) -> None:
    """Open the app. With no project, make one from the starter."""
    from curation_app.project import Project
    from curation_app.project.state import DATABASE
    from curation_app.web.gate import is_loopback
    from curation_app.web.server import serve

    if not (folder / DATABASE).exists():
        Project.create(folder).close()
        say(f"There was no project in {folder.resolve()}, so one was made from the starter.")
    project = opened(folder)
    address = f"http://{_reachable(host)}:{port}"

    def ready() -> None:
        (project.folder / _ADDRESS).parent.mkdir(exist_ok=True)
        (project.folder / _ADDRESS).write_text(address)
        say(f"PITA is at {address}\nProject: {project.folder}\nCtrl-C stops it.")
        if not is_loopback(host) or project.invitations.look_up("")[0]:
            say("Sign-in is required. `pita invite NAME --role researcher` prints a personal link.")
        has_screen = (
            sys.platform != "linux"
            or os.environ.get("DISPLAY")
            or os.environ.get("WAYLAND_DISPLAY")
        )
        if has_screen and not no_browser:
            threading.Timer(0.3, webbrowser.open, [address]).start()

    serve(project, host, port, ready)


def _reachable(host: str) -> str:
    import socket

    return {
        "127.0.0.1": "localhost",
        "0.0.0.0": socket.gethostname(),
        "::": socket.gethostname(),
    }.get(host, f"[{host}]" if ":" in host else host)


@click.command()
@project_option
@click.option(
    "--recipes", type=PATH, help="A table of recipes, or Recipe1M's or Nutrition5k's folder."
)
@click.option(
    "--photos", type=PATH, metavar="DIR", help="Where the photos are, if not beside the recipes."
)
@click.option("--corpus", type=PATH, help="More recipes, whose text alone is used.")
@click.option(
    "--aliases", type=PATH, metavar="CSV", help="Canonical names, in columns alias and ingredient."
)
@click.option(
    "--vectors", type=PATH, metavar="FILE", help="Word2vec vectors to use instead of training."
)
@click.option(
    "--max-ingredients", type=click.IntRange(1, 20_000), default=MAX_INGREDIENTS, show_default=True
)
@click.option(
    "--encode-later", is_flag=True, help="Leave encoding the photos to the first training."
)
def init(folder: Path, **sources: Any) -> None:
    """Make a project from your recipes, or from the starter."""
    from curation_app.project import Project

    with progress_bars() as progress:
        project = Project.create(folder, Sources(**sources), progress)
    with closing(project):
        dataset, counts = project.data.dataset(), project.status()
        for report in dataset.manifest.reports if dataset.books else ():
            click.echo("\n".join(report.lines()))
        click.echo(
            f"Made {project.folder}{'' if dataset.books else ' from the starter'}: "
            f"{counts.ingredients:,} ingredients, {counts.proposed:,} proposed pairs."
        )
        if dataset.manifest.vectors_fault:
            say(dataset.manifest.vectors_fault)


@click.command()
@project_option
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Count ingredients, pairs and groups."""
    project = opened(folder)
    counts = project.status()
    if as_json:
        print_json(counts)
    else:
        click.echo(
            "\n".join(
                [
                    str(project.folder),
                    *(
                        f"{count:>9,}  {what.replace('_', ' ')}"
                        for what, count in vars(counts).items()
                    ),
                ]
            )
        )
    if fault := project.data.dataset().manifest.vectors_fault:
        say(fault)


@click.command()
@project_option
@click.argument("name", required=False)
@click.option(
    "--role", type=click.Choice(["annotator", "researcher"]), default="annotator", show_default=True
)
@click.option(
    "--url", help="The address at which people reach the app.  [default: where it was last served]"
)
@click.option("--revoke", is_flag=True, help="Stop this person's link from working.")
def invite(folder: Path, name: str | None, role: str, url: str | None, revoke: bool) -> None:
    """Print a personal sign-in link. With no NAME, list who has one."""
    from curation_app.web.gate import link_for

    project = opened(folder)
    if name is None:
        click.echo(
            "\n".join(f"{person.name}, {person.role}" for person in project.invitations.people())
            or "Nobody has a link."
        )
    elif revoke:
        project.invitations.revoke(name)
        say(f"The link of {name} is revoked. Their decisions stay.")
    else:
        served = project.folder / _ADDRESS
        address = url or (served.read_text() if served.exists() else "http://localhost:8501")
        click.echo(link_for(address, project.invitations.invite(name, role)))
        if not any(person.is_researcher for person in project.invitations.people()):
            say(
                "Everybody must sign in from now on. Make a link for yourself with --role "
                "researcher."
            )


@click.command()
@project_option
@click.argument("to", type=PATH, required=False)
@click.option("--out", type=PATH, metavar="DIR", help="The same as TO.")
def backup(folder: Path, to: Path | None, out: Path | None) -> None:
    """Copy the project to the new folder TO, while people work. By default it goes beside it."""
    from datetime import datetime

    project = opened(folder)
    with progress_bars():
        click.echo(
            project.backup(to or out or f"{project.folder}-backup-{datetime.now():%Y%m%d-%H%M%S}")
        )


COMMANDS = (serve, init, status, invite, backup)
