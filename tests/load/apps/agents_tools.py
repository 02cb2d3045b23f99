"""Tools that do nothing, so that only Deskline's own cost is measured."""

from deskline.tools import tool


@tool(effect="read")
def look(order: int) -> str:
    return f"Order {order} has shipped."


@tool
def pay(order: int) -> str:
    return f"Order {order} is paid."
