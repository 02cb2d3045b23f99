SCRIPT = """
[[reply]]
when = "refund"
reasoning = "They want money."
text = "On its way."
tokens_per_second = 0

[[reply]]
when = "look"
tool_calls = [{ name = "search", arguments = { for = "it" } }]

[[reply]]
when = "look"
step = 2
text = "Not found."

[[reply]]
when = "break"
text = "Fine until"
error = { status = 400, message = "it is not" }
"""
SCRIPTED = """
[company]
id = "acme"

[[model]]
id = "main"
provider = "scripted"
script = 'PATH'
"""


async def test_with_no_model_the_reply_is_a_streamed_echo_that_costs_nothing(new_stack):
    person = (await new_stack(configs=['[company]\nid = "acme"'])).person("acme")

    for text in "word " * 80, "  é你🙂\n\n" * 60 + "x" * 2000:
        turn = await person.start(text)
        transcript = await person.follow(turn)
        assert transcript.text == f"You said: {text}"
        assert "part.delta" in transcript.types
        assert "usage.updated" not in transcript.types
        await person.assert_kept(turn, transcript)


async def test_a_scripted_model_plays_the_reply_that_matches(new_stack, tmp_path):
    script = tmp_path / "replies.toml"
    script.write_text(SCRIPT)
    person = (await new_stack(configs=[SCRIPTED.replace("PATH", str(script))])).person("acme")

    async def parts_for(text):
        parts = (await person.follow(await person.start(text))).parts.values()
        return [(p["type"], p.get("text") or p.get("toolName") or p["message"]) for p in parts]

    assert await parts_for("A REFUND, please") == [
        ("reasoning", "They want money."),
        ("text", "On its way."),
    ]
    assert await parts_for("Look for it") == [
        ("tool-call", "search"),
        ("tool-result", "search"),
        ("text", "Not found."),
    ]
    assert await parts_for("Now break") == [
        ("text", "Fine until"),
        ("error", "The model 'main' answered 400: it is not."),
    ]
    ((kind, message),) = await parts_for("Something else")
    assert kind == "error"
    assert "no [[reply]]" in message
    totals = await person.metered(5)
    assert (totals["costMicros"], totals["unpricedEventCount"]) == (0, 0)
