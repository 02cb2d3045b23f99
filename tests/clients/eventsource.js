// Prints each result as a line of JSON. Reconnecting is left to EventSource.
import { EventSource } from "eventsource";

const { url } = JSON.parse(process.argv[2]);
const source = new EventSource(url);

source.addEventListener("next", ({ data }) => console.log(data));
source.addEventListener("complete", () => source.close());
source.addEventListener("error", ({ code }) => {
  if (source.readyState === EventSource.CLOSED) console.log(JSON.stringify({ refused: code }));
});
