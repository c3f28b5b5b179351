"""Queries on invitations."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, insert, update
from sqlmodel import col, select

from db.tables import InviteRow

_ALL = select(InviteRow).order_by(col(InviteRow.at))


@dataclass(frozen=True)
class Invite:
    secret_hash: str
    name: str
    role: str
    at: float
    revoked: bool = False


def read(connection: Connection) -> list[Invite]:
    return [Invite(**row._asdict()) for row in connection.execute(_ALL)]


def add(connection: Connection, invite: Invite) -> None:
    connection.execute(insert(InviteRow), asdict(invite))


def revoke(connection: Connection, name: str) -> None:
    connection.execute(update(InviteRow).where(col(InviteRow.name) == name).values(revoked=True))
