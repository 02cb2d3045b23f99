"""pydantic-ai's and the SDKs' exceptions as ours."""

import json

from pydantic_ai import exceptions as ai

from deskline.runs.models.failures import CONNECTION_ERRORS, Failures, retry_after
from deskline.runs.models.protocol import ProviderError


def translate(error: Exception, failures: Failures, *, streaming: bool) -> ProviderError:
    cause: BaseException | None = error
    while cause:  # each layer wraps what our own transport raised
        if isinstance(cause, CONNECTION_ERRORS):
            return failures.disconnected(cause)
        cause = cause.__cause__
    match error:
        case ai.ModelHTTPError():
            wait = retry_after(error.headers or {})
            if wait is None and "retry-after" not in (error.headers or {}):
                wait = error.retry_after  # Gemini puts it in the body
            # Bedrock reports a model's own passing failure as 424.
            status = None if error.status_code == 424 else error.status_code
            return _refused(error, failures, status, wait, streaming)
        case ai.ModelConnectionError(phase="connect"):
            return failures.unreachable()
        case ai.ModelTimeoutError():
            return failures.silent()
        case ai.ModelConnectionError() | ai.ModelEmptyResponseError():
            return failures.broke_off()
        case ai.ModelAPIError():
            status = 400 if isinstance(error, ai.ModelRequestRejectedError) else None
            return _refused(error, failures, status, error.retry_after, streaming)
        case ai.ContentFilterError():
            return failures.stopped("content_filter", retryable=False)
    reason = f"{type(error).__name__}: {error}"
    return failures.unreadable(reason) if streaming else failures.unusable(reason)


def _refused(
    error: ai.ModelAPIError,
    failures: Failures,
    status: int | None,
    wait: float | None,
    streaming: bool,
) -> ProviderError:
    body = error.body or error.message
    return failures.refused(
        status,
        body if isinstance(body, str) else json.dumps(body, default=str),
        retry_after=wait,
        in_stream=streaming or error.in_stream,
        overflow=isinstance(error, ai.ModelContextWindowExceededError),
        out_of_credit=isinstance(error, ai.ModelQuotaExceededError),
    )
