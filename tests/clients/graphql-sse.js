// Prints each result of one operation as a line of JSON.
import { createClient } from "graphql-sse";

const { url, token, query, variables } = JSON.parse(process.argv[2]);
const client = createClient({ url, headers: { Authorization: `Bearer ${token}` } });

for await (const result of client.iterate({ query, variables })) {
  console.log(JSON.stringify(result));
}
