// The feeds that a group's host watches, for admins.

/** @import { Group } from "../pathcast.js" */
import { button, byId, dialog, el, explain, onClick, onSubmit, pickFiles, setText, show } from "./dom.js";
import { time } from "./words.js";

/** @typedef {{id: string, address: string, title: string, fixed: boolean, lastPoll?: string, error?: string}} Feed */

const LOOK_AGAIN_MS = 2000;

/** @param {Group} group */
export function startFeeds(group) {
  const [box, field, feedback] = [dialog("feeds"), byId("feed-address", HTMLInputElement), byId("feeds-feedback")];
  let [drawn, asked] = ["", 0];

  /**
   * Every route answers with the list.
   * @param {string} method
   * @param {string} [path]
   * @param {BodyInit} [body]
   */
  async function ask(method, path = "", body = undefined) {
    const turn = ++asked;
    const headers = { Authorization: `Bearer ${group.briefToken()}` };
    const response = await fetch(`api/feeds${path}`, { method, headers, body }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (!response?.ok) throw new Error(answer?.error ?? "the host does not answer");
    if (turn !== asked || JSON.stringify(answer) === drawn) return;
    drawn = JSON.stringify(answer);
    if (byId("feed-list").matches(":focus-within")) field.focus();
    show(byId("feed-list"), ...answer.map(drawFeed));
  }

  /** @param {Promise<unknown>} asking */
  const report = (asking) =>
    asking.then(
      () => setText(feedback, ""),
      (error) => show(feedback, el("p", "bad", explain(error))),
    );

  /** @param {Feed} feed */
  function drawFeed({ id, address, title, fixed, lastPoll, error }) {
    const name = title || address;
    const remove = () => report(ask("DELETE", `/${id}`));
    const polled = lastPoll ? `last polled ${time(lastPoll)}` : "not polled yet";
    return el(
      "li",
      {},
      el("span", "row-title", name),
      fixed
        ? el("span", "badge", "The operator’s")
        : button("Remove", { class: "link", "aria-label": `Remove ${name}` }, remove),
      el("p", "aside", name !== address && `${address} · `, polled),
      error && el("p", "aside bad", explain(error)),
    );
  }

  onClick("open-feeds", () => {
    box.showModal();
    return report(ask("GET"));
  });
  setInterval(() => box.open && ask("GET").catch(() => {}), LOOK_AGAIN_MS); // the next deed reports it
  onSubmit("feed-form", () => report(ask("POST", "", field.value).then(() => (field.value = ""))));
  onClick("import-feeds", async () => {
    const [file] = await pickFiles();
    if (file) await report(ask("POST", "", file));
  });
}
