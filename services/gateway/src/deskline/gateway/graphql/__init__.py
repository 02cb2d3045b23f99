"""The GraphQL schema. Resolvers only translate to requests on the bus."""
