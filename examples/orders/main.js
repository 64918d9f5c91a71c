// Every open copy of this page sees the orders of 100 or more, whoever places them.

import { join } from "pathcast";

const network = await join(new URLSearchParams(location.search).get("network") ?? "http://127.0.0.1:8080/#orders");

/** @param {import("pathcast").Notification<{order: {who: string, total: number}}>} notification */
function list({ data: { order } }) {
  const item = Object.assign(document.createElement("li"), { textContent: `${order.who}: ${order.total}` });
  document.querySelector("ul")?.append(item);
}

await network.subscribe("/json/order[total >= $least]", list, { variables: { least: 100 }, persist: false });
document.querySelector("p")?.replaceChildren("Listening");

document.forms[0].addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = new FormData(document.forms[0]);
  network.publish({ order: { who: fields.get("who"), total: Number(fields.get("total")) } });
});
