import msgspec
import pytest

from deskline.cli.configuration.loading import load
from deskline.contracts.config import Configuration
from tests.agents.api import agent, change, edit, migrate, rest, skill_md, system_prompt
from tests.support.client import ApiError
from tests.support.stack import BACKEND, unique


def file(company, more):
    return f'[company]\nid = "{company}"\ninherits = "base"\n{more}'


async def test_the_file_makes_a_version_only_when_its_entry_changed(stack, model, tmp_path):
    admin = stack.person(unique("company"), "admin")
    (tmp_path / "refunds").mkdir()
    (tmp_path / "refunds/SKILL.md").write_text(skill_md(), encoding="utf-16", newline="\r\n")
    skills = '[[skill]]\npath = "refunds"\n[[skill]]\nregistry = "bug-report"\n'
    entry = '[[agent]]\nid = "own"\nskills = ["refunds"]\ninstructions = "{}"\n'
    first = skills + entry.format("First.") + '[[agent]]\nid = "kept"\n[[agent]]\nid = "gone"'
    assert await migrate(stack, tmp_path, file(admin.company, first)) is None
    assert "- refunds: How to refund." in await system_prompt(admin, model)

    for agent_id in "own", "kept":
        await edit(admin, agent_id, instructions="Edited.")
    await change(admin, "createAgent", id="added", input={})
    await change(admin, "deactivateSkill", id="bug-report")
    second = skills + entry.format("Second.") + '[[agent]]\nid = "kept"'
    assert await migrate(stack, tmp_path, file(admin.company, second)) is None

    team = await admin.ask("{ agents { id version instructions } }")
    assert [tuple(each.values()) for each in team] == [
        ("own", 3, "Second."),
        ("kept", 2, "Edited."),
        ("lead", 1, "Be brief."),
        ("added", 1, ""),
    ]
    kept = await admin.ask("{ skills { version active } }")
    assert kept == [{"version": 1, "active": True}, {"version": 1, "active": False}]


def test_a_skill_read_from_a_file_survives_the_hand_over_that_up_makes(tmp_path):
    (tmp_path / "a.md").write_text(skill_md())
    (tmp_path / "a.toml").write_text(file("acme", '[[skill]]\npath = "a.md"'))
    sent = msgspec.json.encode(load([tmp_path / "a.toml"]))
    (received,) = msgspec.json.decode(sent, type=list[Configuration])
    assert received.skill[0].document == skill_md()


async def test_a_stored_key_stays_only_while_the_files_address_does(stack, model, tmp_path):
    admin = stack.person(unique("company"), "admin")

    async def source_after(name, url):
        entry = f'[[model]]\nid = "m"\nprovider = "ollama"\nname = "{name}"\nbase_url = "{url}"'
        assert await migrate(stack, tmp_path, file(admin.company, entry)) is None
        return (await rest(admin, "GET", "/credential"))[1]["source"]

    assert await source_after("a", model.url) == "none"
    await rest(admin, "PUT", "/credential", {"apiKey": "theirs"})
    assert await source_after("b", model.url) == "stored"
    assert await source_after("b", f"{model.url}/elsewhere") == "none"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('fallback_model = "gone"', "Agent 'a' of the company"),
        ("output_schema = { const = 2027-01-01 }", "not a usable JSON Schema"),
        ('[[skill]]\ndocument = "# No front matter"', "[[skill]] number 1"),
        ('[[skill]]\npath = "gone.md"', "gone.md"),
    ],
)
async def test_a_bad_entry_is_named(stack, tmp_path, entry, message):
    text = file(unique("company"), f'[[agent]]\nid = "a"\n{entry}')
    problem = await migrate(stack, tmp_path, text)
    assert message in problem
    assert "Traceback" not in problem


async def test_the_platforms_edit_of_a_template_reaches_those_who_follow_it(new_stack):
    limits = {"max_catalog_entries": 1, "max_page_bytes": 5000}
    stack = await new_stack(layout=[("gateway", *BACKEND)], **limits)
    platform, follower, editor = (stack.person(role=r) for r in ("platform", "admin", "admin"))
    await edit(editor, instructions="Ours.")
    template = {"companyId": "base"}
    await change(platform, "createSkill", document=skill_md(), **template)
    await change(platform, "updateAgent", id="lead", input={"instructions": "New."}, **template)

    assert (await agent(follower))["instructions"] == "New."
    assert (await agent(editor))["instructions"] == "Ours."
    await change(editor, "deactivateSkill", id="refunds")
    assert await follower.ask("{ skills { active } }") == [{"active": True}]
    assert (await change(editor, "resetSkill", id="refunds"))["active"]

    with pytest.raises(ApiError, match="DESKLINE_MAX_CATALOG_ENTRIES"):
        await change(editor, "createAgent", id="more", input={})
    for letter in "ab":
        await edit(editor, instructions=letter * 3000)
    assert await agent(editor, fields="versions(first: 1) { version }")
    with pytest.raises(ApiError, match="DESKLINE_MAX_PAGE_BYTES"):
        await agent(editor, fields="versions { version }")
