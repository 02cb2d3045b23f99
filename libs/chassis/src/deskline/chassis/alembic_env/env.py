"""Alembic runs this for each service, on the connection that `migrate` has opened."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], version_table_schema=given["schema"])
context.run_migrations()
