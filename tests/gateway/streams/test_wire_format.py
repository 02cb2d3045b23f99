import json
from datetime import datetime

import pytest

from tests.load.harness.sse import read_events
from tests.support.client import RUN_EVENTS, Client, showing
from tests.support.model import Gate, Refuse, finish, say
from tests.support.nginx import nginx_before

COMPLETE = "event: complete\ndata:\n\n"
TYPES = ["run.queued", "run.started", "part.added", "usage.updated", "run.completed"]
TYPE_ONLY = RUN_EVENTS.replace("type runId sequence occurredAt payload", "type")


@pytest.fixture
async def finished(person, model):
    turn = await person.start(model.replying("Hello").prompt)
    await person.follow(turn)
    return turn


def by_post(person, turn, headers=None, **variables):
    return person.post_stream(RUN_EVENTS, headers, **turn.where, **variables)


def by_get(person, turn, headers=None, **variables):
    headers, given = person.headers | (headers or {}), turn.where | variables
    return person.http.get(f"{person.url}/runs/events", params=given, headers=headers)


both_shapes = pytest.mark.parametrize("shape", [by_post, by_get])


async def frames_of(request):
    async with request as response:
        assert response.status == 200
        return [frame async for frame in read_events(response)]


async def test_each_event_is_a_numbered_next_frame_and_complete_ends_them(person, finished):
    async with person.post_stream(TYPE_ONLY, **finished.where) as response:
        body = await response.text()

    frame = 'id: %d\nevent: next\ndata: {"data":{"runEvents":{"type":"%s"}}}\n\n'
    assert body == "".join(frame % each for each in enumerate(TYPES, 1)) + COMPLETE


@both_shapes
async def test_a_stream_is_not_cached_buffered_or_compressed(person, finished, shape):
    async with shape(person, finished, {"Accept-Encoding": "gzip, br"}) as response:
        assert response.content_type == "text/event-stream"
        assert response.headers["Cache-Control"] == "no-store, no-transform"
        assert response.headers["X-Accel-Buffering"] == "no"
        assert "Content-Encoding" not in response.headers


async def test_get_gives_the_frames_of_a_post_that_selects_every_field(person, finished):
    frames = await frames_of(by_get(person, finished))

    assert frames == await frames_of(by_post(person, finished))
    event = json.loads(frames[2].data)["data"]["runEvents"]
    assert datetime.fromisoformat(event.pop("occurredAt")).tzinfo
    part = {"id": "p3", "type": "text", "text": "Hello"}
    assert event == {
        "type": "part.added",
        "runId": finished.run_id,
        "sequence": 3,
        "payload": {"messageId": finished.reply_id, "part": part},
    }


@both_shapes
@pytest.mark.parametrize(
    ("after", "last_event_id", "expected"),
    [(2, None, "345"), (1, "3", "45"), (4, "1", "2345"), (4, "0", "12345"), (5, None, "")],
)
async def test_last_event_id_wins_over_after(
    person, finished, shape, after, last_event_id, expected
):
    headers = {"Last-Event-ID": last_event_id} if last_event_id else {}
    *events, last = await frames_of(shape(person, finished, headers, after=after))

    assert [frame.id for frame in events] == list(expected)
    assert last == ("complete", "", None)


@both_shapes
async def test_a_failed_run_is_data_and_errors_with_an_id(person, model, shape):
    turn = await person.start(model.plan([Refuse(400, "No such thing")]).prompt)
    *_, failure, last = await frames_of(shape(person, turn))

    result = json.loads(failure.data)
    event, (error,) = result["data"]["runEvents"], result["errors"]
    assert (failure.name, failure.id) == ("next", str(event["sequence"]))
    assert event["type"] == "run.failed"
    assert event["payload"]["error"] == {"message": error["message"], **error["extensions"]}
    assert error["extensions"] == {"code": "provider_error", "retryable": False}
    assert "No such thing" in error["message"]
    assert last.name == "complete"


async def test_a_stream_level_failure_has_no_id_and_is_followed_by_complete(person, finished):
    failure, last = await frames_of(by_post(person, finished, after=6))

    assert (failure.name, failure.id, last.name) == ("next", None, "complete")
    result = json.loads(failure.data)
    assert not result.get("data")
    assert result["errors"][0]["extensions"]["code"] == "invalid_input"


async def test_a_query_over_sse_is_one_frame_and_complete(person, finished):
    query = "query ($id: ID!) { run(id: $id) { status } }"
    async with person.post_stream(query, id=finished.run_id) as response:
        body = await response.text()

    assert body == 'event: next\ndata: {"data":{"run":{"status":"COMPLETED"}}}\n\n' + COMPLETE


async def test_a_reply_cannot_forge_a_frame(person, model):
    text = "a\n\nid: 99\r\nevent: complete\rdata:\n\n\u2028b"
    turn = await person.start(model.replying(text).prompt)
    transcript = await person.follow(turn)

    assert (transcript.text, transcript.types) == (text, TYPES)


async def test_a_quiet_stream_gets_comments_as_heartbeats(new_stack, model):
    person = (await new_stack(heartbeat_seconds=0.1)).person()
    turn = await person.start(model.plan([say("Wait"), Gate()]).prompt)
    transcript = await person.follow(turn, until=showing("Wait"))

    async with by_post(person, turn, after=transcript.cursor) as response:
        assert await response.content.readexactly(12) == b":\n\n" * 4


@both_shapes
@pytest.mark.parametrize("http", ["1.0", "1.1"], ids=["older default", "newer default"])
async def test_frames_pass_a_default_nginx_at_once(stack, person, model, tmp_path, shape, http):
    words, gates = ["one", "two", "three"], [Gate() for _ in range(3)]
    held = [item for word, gate in zip(words, gates, strict=True) for item in (say(word), gate)]
    turn = await person.start(model.plan([*held, *finish()]).prompt)

    async with nginx_before(stack, tmp_path, http) as url:
        proxied = Client(stack.http, url, person.token)
        async with shape(proxied, turn, {"Accept-Encoding": "gzip"}) as response:
            assert response.headers["Server"].startswith("nginx")
            assert "Content-Encoding" not in response.headers
            # The model goes on only when its last word has come through.
            async for frame in read_events(response):
                if words and f'"{words[0]}"' in frame.data:
                    words.pop(0)
                    gates.pop(0).open()

    assert (words, frame.name) == ([], "complete")
