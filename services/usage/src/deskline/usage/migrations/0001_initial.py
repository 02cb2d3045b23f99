"""The first tables of the `usage` schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

KEY = sa.Text(collation="C")


def upgrade() -> None:
    op.create_table(
        "ledger",
        sa.Column("call_id", KEY, nullable=False),
        sa.Column("company", KEY, nullable=False),
        sa.Column("person", KEY, nullable=False),
        sa.Column("agent_id", KEY, nullable=False),
        sa.Column("conversation_id", KEY, nullable=False),
        sa.Column("run_id", KEY, nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cached_input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_micros", sa.BigInteger(), nullable=False),
        sa.Column("estimated", sa.Boolean(), nullable=False),
        sa.Column("unpriced", sa.Boolean(), nullable=False),
        sa.Column("occurred_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("call_id"),
        schema="usage",
    )
    op.create_index("ledger_by_time", "ledger", ["company", "occurred_at"], schema="usage")
    op.create_table(
        "rollups",
        sa.Column("company", KEY, nullable=False),
        sa.Column("scope", KEY, nullable=False),
        sa.Column("scope_id", KEY, nullable=False),
        sa.Column("period", KEY, nullable=False),
        sa.Column("start", sa.DateTime(timezone=True), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cached_input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_micros", sa.BigInteger(), nullable=False),
        sa.Column("event_count", sa.BigInteger(), nullable=False),
        sa.Column("estimated_event_count", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_event_count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("company", "scope", "scope_id", "period", "start"),
        schema="usage",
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
        schema="usage",
    )
