import secrets

import pytest
from aiohttp import web
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from deskline.cli.ports import free_port
from tests.support.model import Refuse, call_tool, finish, say
from tests.support.stack import unique
from tests.support.waiting import eventually


@pytest.fixture
async def receiver():
    """An OTLP endpoint, and the spans that it has been sent."""
    spans, app, port = [], web.Application(), free_port()

    async def export(request):
        for resource in ExportTraceServiceRequest.FromString(await request.read()).resource_spans:
            spans.extend(span for scope in resource.scope_spans for span in scope.spans)
        return web.Response(content_type="application/x-protobuf")

    app.router.add_post("/v1/traces", export)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    yield f"http://127.0.0.1:{port}", spans
    await runner.cleanup()


async def test_one_trace_runs_from_the_request_to_the_consumers_and_holds_no_text(
    receiver, new_stack, model
):
    endpoint, spans = receiver
    env = {"OTEL_EXPORTER_OTLP_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "100"}
    stack = await new_stack(env=env, log_level="debug")
    person, secret, trace_id = stack.person(), unique("secret"), secrets.token_hex(16)
    refused = await person.start(f"{secret} {model.plan([Refuse(400, secret)]).prompt}")
    await person.follow(refused)
    plan = model.plan([call_tool("nothing", {"a": secret}), *finish()], [say(secret), *finish()])

    person.headers["traceparent"] = f"00-{trace_id}-{secrets.token_hex(8)}-01"
    turn = await person.send(refused.conversation_id, f"{secret} {plan.prompt}")
    del person.headers["traceparent"]
    assert (await person.follow(turn)).text == secret

    def ancestry(name):
        by_id = {span.span_id: span for span in spans if span.trace_id.hex() == trace_id}
        span, names = next((span for span in by_id.values() if span.name == name), None), []
        while span:
            names.insert(0, span.name)
            span = by_id.get(span.parent_span_id)
        return names

    def whole():
        run = ["POST /graphql", "chat.send-message", "runs.submit-turn", "run"]
        facts = [f"deskline.fact.v1.runs.{name}" for name in ("model-called", "run-ended")]
        for name in "chat test-model", *facts:
            assert ancestry(name) == [*run, name]
        return True

    await eventually(whole)
    for process in stack.processes:
        await process.stop()  # which sends its remaining spans
    assert secret not in str(spans)
    assert secret not in stack.logs()
    assert person.token not in str(spans) + stack.logs()
