"""A shop's orders, in SQLite. Each customer starts with the same two."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from deskline.tools import Result, ToolContext, tool

SCHEMA = """CREATE TABLE IF NOT EXISTS orders (
    customer TEXT, number INTEGER, item TEXT, cents INTEGER, status TEXT,
    refund_key TEXT, refund_reason TEXT, PRIMARY KEY (customer, number))"""
SAMPLES = [(1001, "Teapot", 2400, "delivered"), (1002, "Green tea", 850, "shipped")]


@contextmanager
def shop(customer: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect("shop.db")) as database, database:
        database.row_factory = sqlite3.Row
        database.execute(SCHEMA)
        database.executemany(
            "INSERT OR IGNORE INTO orders VALUES (?, ?, ?, ?, ?, NULL, NULL)",
            [(customer, *sample) for sample in SAMPLES],
        )
        yield database


@tool(effect="read")
def list_orders(caller: ToolContext) -> Result:
    """List the customer's orders."""
    # The customer comes from the caller's token, so no prompt can reach someone else's orders.
    with shop(caller.user) as database:
        query = "SELECT number, item, cents, status FROM orders WHERE customer = ?"
        orders = [dict(row) for row in database.execute(query, [caller.user])]
    lines = (f"{order['number']}: {order['item']}, {order['status']}" for order in orders)
    return Result("\n".join(lines), display={"orders": orders})


@tool(effect="external-write", idempotent=True, summary="Refund order {number}: {reason}")
def refund_order(number: int, reason: str, caller: ToolContext) -> str:
    """Refund a delivered order in full.

    Args:
        number: The order's number, from list_orders.
        reason: Why, in the customer's words.
    """
    # A repeat of this call has the same key, and so finds its own refund.
    with shop(caller.user) as database:
        refunded = database.execute(
            """UPDATE orders SET status = 'refunded', refund_key = :key, refund_reason = :reason
            WHERE customer = :user AND number = :number
            AND (status = 'delivered' OR refund_key = :key) RETURNING cents""",
            {
                "key": caller.idempotency_key,
                "reason": reason,
                "user": caller.user,
                "number": number,
            },
        ).fetchall()
    if not refunded:
        raise ValueError(f"Order {number} is not a delivered order of this customer.")
    return f"Refunded ${refunded[0]['cents'] / 100:.2f} for order {number}."
