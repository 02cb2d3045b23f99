import pytest

from tests.agents.api import change, edit, rest, skill_md, system_prompt
from tests.support.client import ApiError
from tests.support.model import Gate, call_tool, finish, say


async def test_a_run_is_told_of_a_skill_and_loads_the_version_that_it_began_with(admin, model):
    await change(admin, "createSkill", document=skill_md(body="The first way."))
    await edit(admin, skills=["refunds"], tools=[])
    gate = Gate()
    calls = call_tool("load_skill", {"name": "refunds"}), call_tool("load_skill", {"name": "x"}, 1)
    plan = model.plan([gate, *calls, *finish("tool_calls")], [say("Done"), *finish()])

    turn = await admin.start(plan.prompt)
    await gate.reached.wait()
    await change(admin, "updateSkill", id="refunds", document=skill_md(body="The second way."))
    gate.open()
    await admin.follow(turn)

    first, second = plan.requests
    assert "- refunds: How to refund." in first["messages"][0]["content"]
    assert "first way" not in str(first)
    assert [tool["function"]["name"] for tool in first["tools"]] == ["load_skill"]
    loaded, refused = (each["content"] for each in second["messages"] if each["role"] == "tool")
    assert loaded == "The first way."
    assert "one of your skills: refunds" in refused


async def test_the_active_version_is_the_one_that_runs_get(admin, model):
    await change(admin, "createSkill", document=skill_md(description="Old."))
    await edit(admin, skills=["refunds"])
    await change(admin, "updateSkill", id="refunds", document=skill_md(description="New."))
    assert "refunds: New." in await system_prompt(admin, model)

    assert not (await change(admin, "deactivateSkill", id="refunds"))["active"]
    assert "refunds" not in await system_prompt(admin, model)

    await change(admin, "activateSkill", id="refunds", version=1)
    assert "refunds: Old." in await system_prompt(admin, model)
    found = await admin.ask("{ company { skills { version active versions { version } } } }")
    versions = [{"version": 2}, {"version": 1}]
    assert found["skills"] == [{"version": 1, "active": True, "versions": versions}]


async def test_edits_that_do_not_fit_are_refused(stack, admin):
    await change(admin, "createSkill", document=skill_md())
    stranger, member = stack.person(role="admin"), stack.person(admin.company)
    update = {"id": "refunds", "document": skill_md(body="Other.")}
    for client, mutation, arguments, error in [
        (admin, "createSkill", {"document": skill_md()}, "conflict"),
        (admin, "updateSkill", update | {"expectedVersion": 7}, "conflict"),
        (admin, "updateSkill", update | {"document": skill_md("other")}, "Keep the name"),
        (admin, "activateSkill", {"id": "refunds", "version": 2}, "not_found"),
        (admin, "resetSkill", {"id": "refunds"}, "not from a template"),
        (admin, "installSkill", {"id": "../refunds"}, "not_found"),
        (member, "updateSkill", update, "forbidden"),
        (stranger, "updateSkill", update, "not_found"),
        (stranger, "deactivateSkill", {"id": "refunds"}, "not_found"),
    ]:
        with pytest.raises(ApiError, match=error):
            await change(client, mutation, **arguments)
    assert await member.ask("{ skills { version active } }") == [{"version": 1, "active": True}]
    assert await stranger.ask("{ skills { id } }") == []


@pytest.mark.parametrize(
    "document",
    [
        "\ufeff" + skill_md().replace("\n", "\r\n"),
        skill_md().replace("\n", "\r"),
        "\n\n" + skill_md() + "\n\n",
        skill_md().rstrip(),
    ],
)
async def test_a_document_is_the_same_however_it_was_saved(admin, document):
    made = await change(admin, "createSkill", document=document)
    assert (made["id"], made["document"]) == ("refunds", skill_md())


async def test_front_matter_is_read_as_text(admin):
    document = skill_md("Café Rules 2027", ">\n  No,\n  never.\nlicense: [MIT]", "a\n---\nb")
    made = await change(admin, "createSkill", document=document)
    assert (made["id"], made["description"]) == ("cafe-rules-2027", "No, never.")
    made = await change(admin, "createSkill", document=skill_md("007", '"\\0"'))
    assert (made["name"], made["description"]) == ("007", "\ufffd")


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ("# Refunds", "must begin with front matter"),
        ("---\nname: a\n", "must begin with front matter"),
        ("---\nname: a\n---\nText", "needs a line `description"),
        (skill_md(description="Use when: asked"), "at line 3.*quotes"),
        (skill_md(description="[a, b]"), "`description` must be text"),
        (skill_md(description="[" * 3000), "nested too deeply"),
        (skill_md(description="x" * 1025), "longer than 1,024"),
        (skill_md(name="退款"), "Latin letter"),
        (skill_md(body=""), "no instructions"),
        (skill_md(body="x" * 100_000), "at most 100,000"),
    ],
    ids=lambda value: value[:20],
)
async def test_a_bad_document_is_refused_with_its_cause(admin, document, message):
    with pytest.raises(ApiError, match=f"invalid_input: .*{message}"):
        await change(admin, "createSkill", document=document)


async def test_every_skill_in_the_registry_can_be_installed(admin):
    registry = await admin.ask("{ skillRegistry { id name description document } }")
    assert len(registry) == 5
    assert await rest(admin, "GET", "/skills/registry") == (200, registry)
    for skill in registry:
        assert (await change(admin, "installSkill", id=skill["id"])).items() >= skill.items()
