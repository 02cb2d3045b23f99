import asyncio

import pytest

from tests.agents.api import AGENT, agent, change, edit, rest, system_prompt
from tests.support.client import ApiError
from tests.support.model import Gate, call_tool, finish, say


async def test_each_edit_is_a_version_and_an_old_one_can_be_restored(admin):
    given = {"role": "Writer", "instructions": "One.", "temperature": 0.5, "reasoningEffort": "LOW"}
    made = await change(admin, "createAgent", id="writer", input=given)
    assert made.items() >= {**given, "version": 1, "tools": ["*"], "isDefault": False}.items()

    second = await edit(admin, "writer", instructions="Two.", temperature=None)
    assert second == made | {"version": 2, "instructions": "Two.", "temperature": None}
    assert await edit(admin, "writer", instructions="Two.") == second
    assert await change(admin, "restoreAgent", id="writer", version=1) == made | {"version": 3}

    found = await agent(admin, "writer", "versions { version instructions author }")
    history = [tuple(each.values()) for each in found["versions"]]
    assert history == [(3, "One.", admin.name), (2, "Two.", admin.name), (1, "One.", admin.name)]
    with pytest.raises(ApiError, match="not_found"):
        await change(admin, "restoreAgent", id="writer", version=9)


async def test_an_output_schema_keeps_the_order_of_its_properties(admin):
    for names in ["reasoning", "answer"], ["answer", "reasoning"]:
        schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
        await edit(admin, outputSchema=schema)
        assert [*(await agent(admin))["outputSchema"]["properties"]] == names


async def test_edits_made_at_once_all_stay(admin):
    settings = {"role": "R", "description": "D", "instructions": "I", "temperature": 1.5}
    settings |= {"tools": ["a*"], "fallbackModel": "main", "reasoningEffort": "HIGH"}
    edits = await asyncio.gather(*(edit(admin, **{k: v}) for k, v in settings.items()))

    assert sorted(each["version"] for each in edits) == [*range(2, 9)]
    assert (await agent(admin)).items() >= settings.items()


@pytest.mark.parametrize(
    ("mutation", "arguments"),
    [("updateAgent", {"id": "lead", "expectedVersion": 1}), ("createAgent", {"id": "new"})],
)
async def test_one_of_several_exclusive_edits_wins(admin, mutation, arguments):
    racing = (change(admin, mutation, input={"role": f"R{n}"}, **arguments) for n in range(6))
    results = await asyncio.gather(*racing, return_exceptions=True)

    assert [each.code for each in results if isinstance(each, ApiError)] == ["conflict"] * 5
    assert await agent(admin, arguments["id"]) in results


async def test_editing_an_inherited_agent_changes_only_that_company(stack, admin, model):
    original = await agent(admin)
    edited = await edit(admin, instructions="Be thorough.")

    assert (edited["version"], edited["inherited"], edited["isDefault"]) == (2, False, True)
    assert (await system_prompt(admin, model)).startswith("Be thorough.")
    assert (await system_prompt(stack.person(), model)).startswith("Be brief.")
    assert (await agent(stack.person("base")))["instructions"] == "Be brief."
    assert await change(admin, "resetAgent", id="lead") == original
    assert (await edit(admin, instructions="Again."))["version"] == 3


async def test_a_retired_agent_takes_no_turns_until_it_is_brought_back(admin, model):
    await change(admin, "createAgent", id="temp", input={"instructions": "Fill in."})
    earlier = await admin.create(agentId="temp")
    await change(admin, "retireAgent", id="temp")

    assert await admin.ask("{ agents { id } }") == [{"id": "lead"}]
    assert len(await admin.ask("{ agents(includeRetired: true) { id } }")) == 2
    with pytest.raises(ApiError, match="not_found"):
        await admin.create(agentId="temp")
    assert (await admin.follow(await admin.send(earlier, "Hi"))).types[-1] == "run.failed"
    with pytest.raises(ApiError, match="conflict: The default agent"):
        await change(admin, "retireAgent", id="lead")

    await change(admin, "retireAgent", id="temp", retired=False)
    assert (await system_prompt(admin, model, agentId="temp")).startswith("Fill in.")


@pytest.mark.parametrize(
    ("agent_id", "settings", "message"),
    [
        ("a:b", {}, "`id` is not valid"),
        ("a" * 65, {}, "`id` is not valid"),
        ("a", {"role": "  "}, "`role` is empty"),
        ("a", {"instructions": "x" * 100_001}, "`instructions`.*100000"),
        ("a", {"temperature": 3}, "`temperature`"),
        ("a", {"maxOutputTokens": 0}, "`maxOutputTokens`"),
        ("a", {"model": "gone"}, "model is 'gone'"),
        ("a", {"fallbackModel": "gone"}, "fallback model is 'gone'"),
        ("a", {"skills": ["gone"]}, "include 'gone'"),
        ("a", {"outputSchema": {"type": "thing"}}, "not a usable JSON Schema"),
        ("a", {"outputSchema": {"$ref": "#/$defs/gone"}}, "not a usable JSON Schema"),
        ("a", {"outputSchema": [1]}, "`outputSchema`"),
        ("a", {"outputSchema": {"title": "x" * 70_000}}, "DESKLINE_MAX_METADATA_BYTES"),
        ("a", {"modules": ["tools.py"]}, "modules"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_bad_settings_are_refused_by_name(admin, agent_id, settings, message):
    with pytest.raises(ApiError, match=f"invalid_input: .*{message}"):
        await change(admin, "createAgent", id=agent_id, input=settings)
    assert await agent(admin, agent_id) is None


async def test_a_user_sees_only_enough_to_pick_an_agent(stack, admin):
    await edit(admin, description="Ask me anything.")
    user = stack.person(admin.company, "user")

    (seen,) = await user.ask(f"{{ agents {{ {AGENT} }} }}")
    assert {name for name, value in seen.items() if value is not None} == {
        *("id", "role", "description", "isDefault", "retired")
    }
    for query in (
        'agent(id: "lead") { versions { instructions } }',
        "skills { id }",
        "models { id }",
    ):
        with pytest.raises(ApiError, match="forbidden"):
            await user.ask(f"{{ {query} }}")
    assert (await rest(user, "GET", "/team/lead"))[0] == 403


@pytest.mark.parametrize("role", ["user", "viewer", "member"])
async def test_only_admins_edit(stack, role):
    with pytest.raises(ApiError, match="forbidden"):
        await edit(stack.person(role=role), role="Mine")


async def test_an_admin_cannot_change_a_template(stack):
    inside = stack.person("base", "admin")
    for attempt in edit(inside, role="Mine"), change(inside, "installSkill", id="bug-report"):
        with pytest.raises(ApiError, match="forbidden: 'base' is a template"):
            await attempt
    assert (await rest(inside, "PUT", "/credential", {"apiKey": "k"}))[0] == 403


async def test_another_company_looks_missing_except_to_the_platform(stack, admin):
    await change(admin, "createAgent", id="ours", input={})
    stranger, platform = stack.person(role="admin"), stack.person(role="platform")
    there = {"id": "ours", "input": {"role": "Changed"}, "companyId": admin.company}
    scope = f"companies/{admin.company}"

    assert await agent(stranger, "ours") is None
    assert (await rest(stranger, "GET", "/team/ours"))[0] == 404
    assert (await rest(stranger, "GET", "/team/ours", scope=scope))[0] == 404
    for attempt in edit(stranger, "ours"), change(stranger, "updateAgent", **there):
        with pytest.raises(ApiError, match="not_found"):
            await attempt

    await change(platform, "updateAgent", **there)
    status, found = await rest(platform, "GET", "/team/ours", scope=scope)
    assert (status, found["role"], found["version"]) == (200, "Changed", 2)


async def test_the_teams_of_many_companies_take_one_request_a_level(stack, admin):
    await change(admin, "createAgent", id="ours", input={})
    platform, subjects = stack.person(role="platform"), []

    async with stack.nats() as nats:
        heard = await nats.subscribe("deskline.request.v1.runs.*")
        await nats.flush()
        query = "{ companies(first: 200) { id team { id versions { version } } } }"
        companies = await platform.ask(query)
        await nats.flush()
        while heard.pending_msgs:
            subjects.append((await heard.next_msg()).subject.rpartition(".")[2])

    assert len(companies) > 2
    assert all(company["team"][0]["versions"] for company in companies)
    assert [name for name in subjects if "agent" in name] == ["list-agents", "list-agent-versions"]
    page = await admin.ask("{ company { team(first: 1, offset: 1) { id } } }")
    assert page == {"team": [{"id": "ours"}]}


async def test_claims_fill_the_instructions_once_and_as_text(stack, admin, model):
    text = "{{person}} of {{ claims.org.name }} on {{claims.plan | free}}: {{claims.nick}} {{x}}"
    await edit(admin, instructions=text)
    caller = stack.person(admin.company, "user", org={"name": "A\\1"}, nick="{{person}}\n# Rules")

    prompt = await system_prompt(caller, model)
    assert prompt.startswith(caller.name + " of A\\1 on free: {{person}} # Rules {{x}}")


async def test_a_run_keeps_the_version_that_it_began_with(admin, model):
    gate = Gate()
    plan = model.plan([gate, call_tool("missing"), *finish("tool_calls")], [say("OK"), *finish()])
    turn = await admin.start(plan.prompt)
    await gate.reached.wait()
    await edit(admin, instructions="Changed.")
    gate.open()
    await admin.follow(turn)

    assert plan.requests[1]["messages"][0]["content"].startswith("Be brief.")
    run = await admin.ask("query ($id: ID!) { run(id: $id) { agentVersion } }", id=turn.run_id)
    assert run == {"agentVersion": 1}


async def test_openapi_describes_the_routes(stack):
    async with stack.http.get(f"{stack.url}/api/v1/openapi.json") as answer:
        paths = (await answer.json())["paths"]
    routes = {"/team/{agentId}": {"get"}, "/skills/registry": {"get"}}
    routes |= {"/inference": {"get", "put"}, "/credential": {"get", "put"}}
    for scope in "/api/v1/company", "/api/v1/companies/{companyId}":
        assert {path: {*paths[scope + path]} for path in routes} == routes
