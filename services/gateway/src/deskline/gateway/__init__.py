"""HTTP: authentication, GraphQL and event streams. No database and no business rule."""
