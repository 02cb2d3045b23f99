"""A request's JSON body: limited in size and depth, and with its text cleaned."""

import json
from typing import Any, NoReturn

from starlette.requests import ClientDisconnect, Request

from deskline.chassis.settings import Settings
from deskline.contracts.errors import Code, DesklineError, invalid_input
from deskline.contracts.text import clean

MAX_NESTING = 64


class BodyTooLargeError(DesklineError):
    def __init__(self, settings: Settings) -> None:
        message = f"The request body is too large; {settings.limit('max_body_bytes')}."
        super().__init__(Code.INVALID_INPUT, message)


async def read_json(request: Request, settings: Settings) -> Any:
    if int(request.headers.get("content-length", 0)) > settings.max_body_bytes:
        raise BodyTooLargeError(settings)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > settings.max_body_bytes:
                raise BodyTooLargeError(settings)
        # The standard parser, because msgspec refuses the half of a surrogate pair that a
        # browser sends when text was cut in the middle of an emoji.
        return _Cleaner(settings).cleaned(_decode(body.decode("utf-8-sig")), MAX_NESTING)
    except ClientDisconnect:
        raise invalid_input("The request body ended early.") from None
    except UnicodeDecodeError as error:
        raise invalid_input(f"The request body is not UTF-8 at byte {error.start:,}.") from None
    except RecursionError:
        raise invalid_input(f"The request body is nested more than {MAX_NESTING} deep.") from None
    except ValueError as error:
        raise invalid_input(f"The request body is not JSON: {error}.") from None


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


class _Cleaner:
    """Counts values too: a few megabytes hold millions, which would take seconds to coerce."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._values = 0

    def cleaned(self, value: Any, levels: int) -> Any:
        self._values += 1
        if self._values > self._settings.max_body_values:
            limit = self._settings.limit("max_body_values")
            raise invalid_input(f"The request body has too many values; {limit}.")
        if levels < 0:
            raise RecursionError
        match value:
            case str():
                return clean(value)
            case dict():
                return {clean(key): self.cleaned(item, levels - 1) for key, item in value.items()}
            case list():
                return [self.cleaned(item, levels - 1) for item in value]
            case _:
                return value
