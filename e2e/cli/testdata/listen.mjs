// Prints the default events and gaps of a stream, as a client of the gateway
// would. Its first connection is cut at the stream's start, and it reconnects
// when its standard input ends.
import { text } from "node:stream/consumers";
import { EventSource } from "eventsource";

let connections = 0;

const source = new EventSource(process.argv[2], {
  async fetch(url, options) {
    if (connections++ > 0) {
      console.error("cut");
      await text(process.stdin);
      return fetch(url, options);
    }
    const response = await fetch(url, options);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let start = "retry: 1\n";
    while (!start.endsWith("\n\n")) start += (await reader.read()).value;
    await reader.cancel();
    return new Response(start, response);
  },
});
for (const type of ["message", "gap"]) source.addEventListener(type, (event) => console.log(event.data));
