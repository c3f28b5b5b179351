"""Queries on a project's settings."""

import json
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import select

from db.tables import SettingRow

_ALL = select(SettingRow)


def read(connection: Connection) -> dict[str, Any]:
    return {row.key: json.loads(row.value) for row in connection.execute(_ALL)}


def write(connection: Connection, **values: object) -> None:
    rows = [{"key": key, "value": json.dumps(value)} for key, value in values.items()]
    connection.execute(insert(SettingRow).prefix_with("OR REPLACE"), rows)
