"""The first tables of the `runs` schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

KEY = sa.Text(collation="C")


def upgrade() -> None:
    op.create_table(
        "agent_versions",
        sa.Column("company", KEY, nullable=False),
        sa.Column("agent_id", KEY, nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("definition", postgresql.JSONB(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("company", "agent_id", "version"),
        schema="runs",
    )
    op.create_table(
        "agents",
        sa.Column("company", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("configured", postgresql.JSONB(), nullable=True),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("company", "id"),
        schema="runs",
    )
    op.create_table(
        "lanes",
        sa.Column("conversation_id", KEY, nullable=False),
        sa.Column("company", KEY, nullable=False),
        sa.Column("last_turn", sa.Integer(), server_default="0", nullable=False),
        sa.Column("unfinished", sa.Integer(), server_default="0", nullable=False),
        sa.Column("deleted", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.Column("erased", sa.Boolean(), server_default=sa.text("false"), nullable=False),
        sa.PrimaryKeyConstraint("conversation_id"),
        schema="runs",
    )
    op.create_index(
        "lanes_to_erase",
        "lanes",
        ["conversation_id"],
        schema="runs",
        postgresql_where=sa.text("deleted AND NOT erased"),
    )
    op.create_table(
        "models",
        sa.Column("company", KEY, nullable=False),
        sa.Column("id", KEY, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("definition", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("company", "id"),
        schema="runs",
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger(), sa.Identity(always=False), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("fact", postgresql.JSONB(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column(
            "due_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=True
        ),
        sa.Column("published_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        schema="runs",
    )
    op.create_index(
        "outbox_due",
        "outbox",
        ["due_at"],
        schema="runs",
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "outbox_broker",
        sa.Column("singleton", sa.Boolean(), nullable=False),
        sa.Column("stream_created", sa.Text(), nullable=False),
        sa.Column("server_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("singleton"),
        schema="runs",
    )
    op.create_table(
        "runs",
        sa.Column("id", KEY, nullable=False),
        sa.Column("company", KEY, nullable=False),
        sa.Column("audience", KEY, nullable=False),
        sa.Column("person", KEY, nullable=False),
        sa.Column("template", KEY, nullable=True),
        sa.Column("conversation_id", KEY, nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("previous_run_id", KEY, nullable=True),
        sa.Column("reply_id", KEY, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("context", postgresql.JSONB(), nullable=True),
        sa.Column("trace", sa.Text(), nullable=True),
        sa.Column("agent_id", KEY, nullable=True),
        sa.Column("agent_company", KEY, nullable=True),
        sa.Column("agent_version", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("error", postgresql.JSONB(), nullable=True),
        sa.Column(
            "cancel_requested", sa.Boolean(), server_default=sa.text("false"), nullable=False
        ),
        sa.Column("claim", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("crashes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("revision", sa.Integer(), server_default="0", nullable=False),
        sa.Column("sequence", sa.Integer(), nullable=False),
        sa.Column("parts", postgresql.JSONB(), server_default="[]", nullable=False),
        sa.Column("progress", postgresql.JSONB(), server_default="{}", nullable=False),
        sa.Column("tail_position", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        schema="runs",
    )
    op.create_index("runs_in_turn", "runs", ["conversation_id", "turn"], unique=True, schema="runs")
    op.create_index(
        "runs_unfinished",
        "runs",
        ["conversation_id", "turn"],
        schema="runs",
        postgresql_where=sa.text("ended_at IS NULL"),
    )
    op.create_table(
        "set_aside_facts",
        sa.Column("id", KEY, nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("fact", postgresql.JSON(), nullable=True),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column(
            "set_aside_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("id"),
        schema="runs",
    )
    op.create_table(
        "steps",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("messages", postgresql.JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "number"),
        schema="runs",
    )
    op.create_table(
        "stretches",
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("last_sequence", sa.Integer(), nullable=False),
        sa.Column("events", postgresql.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "last_sequence"),
        schema="runs",
    )
