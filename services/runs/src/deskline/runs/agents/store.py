"""Agents and models. A company has its own, and after those its template's."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB, insert

from deskline.chassis.database import Database, view
from deskline.chassis.sql import Statement, arg, insert_from, rows_of
from deskline.runs.agents.definitions import Agent, AgentDefinition, ModelDefinition
from deskline.runs.tables import agent_versions, agents, models

_company = arg("company")


def _own_or_inherited(table: sa.Table) -> sa.ColumnElement[bool]:
    return table.c.company.in_([_company, arg("template")])


def _with_model(versions: sa.Select[*tuple[object, ...]]) -> Statement:
    wanted = agent_versions.c.definition.op("->>")(sa.literal_column("'model'"))
    model = (
        sa.select(models.c.definition)
        .where(_own_or_inherited(models), models.c.id == sa.func.coalesce(wanted, models.c.id))
        .order_by(models.c.company != _company, models.c.position)
        .limit(1)
    )
    return Statement(versions.add_columns(model.scalar_subquery().label("model")))


_VERSIONS = sa.select(
    agent_versions.c.company,
    agent_versions.c.agent_id.label("id"),
    agent_versions.c.version,
    agent_versions.c.definition,
)
_CURRENT = _with_model(
    _VERSIONS.where(
        _own_or_inherited(agents),
        agents.c.id == sa.func.coalesce(arg("id"), agents.c.id),
        ~agents.c.retired,
        agent_versions.c.company == agents.c.company,
        agent_versions.c.agent_id == agents.c.id,
        agent_versions.c.version == agents.c.version,
    )
    .order_by(agents.c.company != _company, agents.c.position)
    .limit(1)
)
_PINNED = _with_model(
    _VERSIONS.where(
        agent_versions.c.company == arg("owner"),
        agent_versions.c.agent_id == arg("id"),
        agent_versions.c.version == arg("version", sa.Integer),
    )
)


async def current(
    database: Database, company: str, template: str | None, agent_id: str | None
) -> Agent | None:
    """The named agent, or with no name the default one."""
    row = await database.first(_CURRENT, company=company, template=template, id=agent_id)
    return view(Agent, row) if row else None


async def pinned(
    database: Database, company: str, template: str | None, owner: str, agent_id: str, version: int
) -> Agent:
    row = await database.one(
        _PINNED, company=company, template=template, owner=owner, id=agent_id, version=version
    )
    return view(Agent, row)


def _configure() -> Statement:
    given_models = rows_of("given_models", id=sa.Text, position=sa.Integer, definition=JSONB)
    given_agents = rows_of("given_agents", id=sa.Text, position=sa.Integer, definition=JSONB)

    put_models = insert_from(models, given_models, company=_company, **dict(given_models.c.items()))
    put_models = put_models.on_conflict_do_update(
        index_elements=["company", "id"],
        set_={name: put_models.excluded[name] for name in ("position", "definition")},
    )
    drop_models = models.delete().where(
        models.c.company == _company, models.c.id.not_in(sa.select(given_models.c.id))
    )

    put = insert_from(
        agents,
        given_agents,
        company=_company,
        id=given_agents.c.id,
        position=given_agents.c.position,
        version=1,
        configured=given_agents.c.definition,
        retired=False,
    )
    changed = agents.c.configured.is_distinct_from(put.excluded.configured)
    put_agents = (
        put.on_conflict_do_update(
            index_elements=["company", "id"],
            set_={
                "version": agents.c.version + sa.cast(changed, sa.Integer),
                **{name: put.excluded[name] for name in ("position", "configured", "retired")},
            },
        )
        .returning(agents.c.company, agents.c.id, agents.c.version, agents.c.configured)
        .cte("put_agents")
    )
    retire = (
        agents.update()
        .where(agents.c.company == _company, agents.c.configured.is_not(None))
        .where(agents.c.id.not_in(sa.select(given_agents.c.id)))
        .values(retired=True)
    )
    return Statement(
        insert(agent_versions)
        .from_select(["company", "agent_id", "version", "definition"], put_agents.select())
        .on_conflict_do_nothing()
        .add_cte(put_models.cte("put_models"), drop_models.cte("drop_models"), retire.cte("retire"))
    )


_CONFIGURE = _configure()


async def configure(
    database: Database,
    company: str,
    configured_models: Sequence[ModelDefinition],
    configured_agents: dict[str, AgentDefinition],
) -> None:
    await database.all(
        _CONFIGURE,
        company=company,
        given_models=[
            {"id": model.id, "position": position, "definition": model}
            for position, model in enumerate(configured_models)
        ],
        given_agents=[
            {"id": agent_id, "position": position, "definition": agent}
            for position, (agent_id, agent) in enumerate(configured_agents.items())
        ],
    )


_MODEL_IDS = Statement(sa.select(models.c.id).where(models.c.company == _company))


async def model_ids(database: Database, company: str) -> list[str]:
    return [row["id"] for row in await database.all(_MODEL_IDS, company=company)]
