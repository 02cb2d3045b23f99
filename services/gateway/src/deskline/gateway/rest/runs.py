"""A run's timeline, the deep trace and the approval policy."""

from msgspec.structs import asdict

from deskline.contracts import runs
from deskline.contracts.errors import not_found
from deskline.contracts.interactions import GetPolicy, Policy, PutPolicy
from deskline.gateway.graphql.context import Context
from deskline.gateway.rest.routing import route


class RunTimeline(runs.Run, frozen=True):
    steps: list[runs.RunStep]


@route("GET", "/runs/{runId}")
async def get_run(context: Context, run_id: str) -> RunTimeline:
    """The run and its steps, with arguments masked and output previewed."""
    run = await context.call(runs.InspectRun(run_id))
    if run is None:
        raise not_found("run")
    return RunTimeline(**asdict(run), steps=await context.call(runs.ListSteps([run.id])))


@route("DELETE", "/deep-trace")
async def purge_deep_trace(context: Context) -> None:
    """For admins. Destroys the raw bodies of all the company's runs, and leaves their steps."""
    await context.call(runs.PurgeDeepTrace(None))


@route("DELETE", "/deep-trace/{runId}")
async def purge_deep_trace_of_run(context: Context, run_id: str) -> None:
    """For admins. An unfinished run loses its raw bodies when it ends."""
    await context.call(runs.PurgeDeepTrace(run_id))


@route("GET", "/policy")
async def get_policy(context: Context) -> Policy:
    """Which tool calls need a person's approval."""
    return await context.call(GetPolicy())


@route("PUT", "/policy")
async def put_policy(context: Context, body: Policy) -> Policy:
    """For admins. Returns the policy in force, which includes the template's."""
    return await context.call(PutPolicy(body))


ROUTES = [get_run, purge_deep_trace, purge_deep_trace_of_run, get_policy, put_policy]
