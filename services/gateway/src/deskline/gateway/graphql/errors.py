"""Errors in a GraphQL result. Each has a code, and an unexpected one gives nothing away."""

from collections.abc import Iterable
from typing import Any

import structlog
from graphql import GraphQLError

from deskline.contracts.errors import INTERNAL_FAILURE, Code, DesklineError, Failure
from deskline.contracts.text import clean

_LONGEST_MESSAGE = 1_000  # the library's messages can quote the whole of a bad value

log = structlog.get_logger(__name__)


class BadOperationError(DesklineError):
    """The query or its variables are wrong, so nothing was executed."""

    def __init__(self, errors: Iterable[GraphQLError]) -> None:
        self.errors = [_located(error, _as_invalid(error)) for error in errors]
        super().__init__(Code.INVALID_INPUT, self.errors[0]["message"])


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, DesklineError):
        return error.failure
    if isinstance(error, GraphQLError):
        return failure_of(error.original_error) if error.original_error else _as_invalid(error)
    log.error("an operation failed", exc_info=error)
    return INTERNAL_FAILURE


def described(failure: Failure) -> dict[str, Any]:
    extensions = {"code": failure.code, "retryable": failure.retryable}
    return {"message": failure.message, "extensions": extensions}


def formatted(error: GraphQLError) -> dict[str, Any]:
    return _located(error, failure_of(error))


def failed(error: Exception) -> dict[str, Any]:
    """The result of an operation that has no data at all."""
    if isinstance(error, BadOperationError):
        return {"errors": error.errors}
    return {"errors": [described(failure_of(error))]}


def _as_invalid(error: GraphQLError) -> Failure:
    return Failure(Code.INVALID_INPUT, clean(error.message[:_LONGEST_MESSAGE]))


def _located(error: GraphQLError, failure: Failure) -> dict[str, Any]:
    return {**error.formatted, **described(failure)}
