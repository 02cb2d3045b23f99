"""The tool that the real model is asked to call."""

from deskline.tools import tool


@tool(effect="read")
def get_weather(city: str) -> str:
    """Get the weather in a city."""
    return f"It is 21 degrees and sunny in {city}."
