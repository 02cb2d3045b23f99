"""The `usage` schema. It holds ids and numbers, and no one's text."""

from pathlib import Path

import sqlalchemy as sa

from deskline.chassis.facts.set_aside import SetAside
from deskline.chassis.sql import Instant, Key
from deskline.contracts.usage import UsageTotals

MIGRATIONS = Path(__file__).parent / "migrations"
MEASURES = UsageTotals.__struct_fields__

metadata = sa.MetaData(schema="usage")
set_aside = SetAside(metadata)

ledger = sa.Table(
    "ledger",
    metadata,
    sa.Column("call_id", Key, primary_key=True),
    sa.Column("company", Key, nullable=False),
    sa.Column("person", Key, nullable=False),
    sa.Column("agent_id", Key, nullable=False),
    sa.Column("conversation_id", Key, nullable=False),
    sa.Column("run_id", Key, nullable=False),
    sa.Column("provider", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("input_tokens", sa.BigInteger, nullable=False),
    sa.Column("cached_input_tokens", sa.BigInteger, nullable=False),
    sa.Column("output_tokens", sa.BigInteger, nullable=False),
    sa.Column("cost_micros", sa.BigInteger, nullable=False),
    sa.Column("estimated", sa.Boolean, nullable=False),
    sa.Column("unpriced", sa.Boolean, nullable=False),
    sa.Column("occurred_at", Instant, nullable=False),
    sa.Index("ledger_by_time", "company", "occurred_at"),
)

# Sums of the ledger for a company, and for each of its people and agents, by UTC period.
rollups = sa.Table(
    "rollups",
    metadata,
    sa.Column("company", Key, primary_key=True),
    sa.Column("scope", Key, primary_key=True),
    sa.Column("scope_id", Key, primary_key=True),
    sa.Column("period", Key, primary_key=True),
    sa.Column("start", Instant, primary_key=True),
    *(sa.Column(name, sa.BigInteger, nullable=False) for name in MEASURES),
)
