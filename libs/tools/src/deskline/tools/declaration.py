"""The `@tool` decorator. It marks a function and leaves it callable as it was."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, get_args, overload

Effect = Literal["read", "internal-write", "external-write", "destructive"]
Function = TypeVar("Function", bound=Callable[..., Any])

EFFECT_ATTRIBUTE = "__deskline_effect__"


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(*, effect: Effect = ...) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None, /, *, effect: Effect = "external-write"
) -> Function | Callable[[Function], Function]:
    """Declare a tool. `effect` is the most that a call can change."""
    if effect not in get_args(Effect):
        raise ValueError(f"effect is {effect!r}, which is not one of {', '.join(get_args(Effect))}")

    def declare(function: Function) -> Function:
        setattr(function, EFFECT_ATTRIBUTE, effect)
        return function

    return declare(function) if function else declare
