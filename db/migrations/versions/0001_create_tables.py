"""Create the tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "ingredient",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
    )
    op.create_table(
        "decision",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("annotator", sa.String, nullable=False),
        sa.Column("a", sa.Integer, sa.ForeignKey("ingredient.id")),
        sa.Column("b", sa.Integer, sa.ForeignKey("ingredient.id")),
        sa.Column("force", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("target", sa.String, nullable=False),
        sa.Column("batch", sa.String, nullable=False, index=True),
        sa.Column("at", sa.Float, nullable=False),
    )
    for action in ("update", "delete"):
        op.execute(
            f"CREATE TRIGGER decision_no_{action} BEFORE {action} ON decision "
            "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
        )
    op.create_table(
        "edit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("change", sa.String, nullable=False),
        sa.Column("ingredient", sa.Integer, sa.ForeignKey("ingredient.id"), nullable=False),
        sa.Column("into", sa.Integer, sa.ForeignKey("ingredient.id")),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("by", sa.String, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("undone", sa.Boolean, nullable=False),
    )
    op.create_table(
        "invite",
        sa.Column("secret_hash", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("role", sa.String, nullable=False),
        sa.Column("at", sa.Float, nullable=False),
        sa.Column("revoked", sa.Boolean, nullable=False),
    )
    op.create_table(
        "setting",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("value", sa.String, nullable=False),
    )
