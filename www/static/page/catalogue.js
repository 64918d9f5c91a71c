// What the network's history holds, as things to follow.

/** @import { Catalogue, Network } from "../pathcast.js" */
/** @import { Subscriptions } from "./subscriptions.js" */
import { literal } from "./compose.js";
import { button, byId, dialog, el, explain, onClick, setText, show } from "./dom.js";
import { keyOf } from "./subscriptions.js";
import { count, number, time } from "./words.js";

const LISTED = 200;

/** @type {Record<string, string | undefined>} */
const NAMES = {
  alert: "Alerts",
  rss: "RSS feeds",
  feed: "Atom feeds",
  testsuite: "Test reports",
  testsuites: "Test reports of several suites",
};

/**
 * A source is one thing to follow, whoever publishes it. Documents that name none go by their outermost element.
 * @param {Catalogue["kinds"]} kinds the latest first
 */
function choicesOf(kinds) {
  /** @type {Map<string, {label: string, documents: number, last: string}>} */
  const choices = new Map();
  for (const { source, root, count: documents, last } of kinds) {
    if (root === "withdrawn") continue;
    const xpath = source ? `/*[meta('source') = ${literal(source)}]` : `/${root}`;
    const label = source || (Object.hasOwn(NAMES, root) && NAMES[root]) || `“${root}” documents`;
    const choice = choices.get(xpath) ?? { label, documents: 0, last };
    choices.set(xpath, { ...choice, documents: choice.documents + documents });
  }
  return [...choices];
}

/**
 * @param {Promise<Network>} opening
 * @param {Subscriptions} subscriptions
 */
export function startCatalogue(opening, subscriptions) {
  const box = dialog("catalogue");
  const say = (/** @type {string} */ text) => setText(byId("catalogue-words"), text);

  const list = async () => {
    const { kinds, partial } = await (await opening).catalogue();
    const [choices, listed] = [choicesOf(kinds), await subscriptions.listed()];
    const rows = choices.slice(0, LISTED).map(([xpath, { label, documents, last }]) => {
      const draft = { xpath, label, namespaces: {} };
      const followed = el("span", { class: "badge good", tabindex: -1 }, "Following");
      const follow = button("Follow", { "aria-label": `Follow ${label}` }, () => {
        follow.replaceWith(followed);
        followed.focus();
        return subscriptions.add(draft).catch((error) => {
          followed.replaceWith(follow);
          throw error;
        });
      });
      const about = el("p", "aside", `${count(documents, "document")}, the latest at ${time(last)}`);
      return el("li", {}, el("p", "row-title", label), listed.has(keyOf(draft)) ? followed : follow, about);
    });
    show(byId("catalogue-list"), ...rows);
    const sentences = [
      choices.length === 0 ? "Nothing has been published here lately." : "These have been published here lately.",
      choices.length > LISTED && `Of ${number(choices.length)}, the latest ${LISTED} are listed.`,
      partial && "There may be more, with members who are away.",
    ];
    say(sentences.filter(Boolean).join(" "));
  };

  onClick("open-catalogue", () => {
    show(byId("catalogue-list"));
    say("Asking the network…");
    box.showModal();
    return list().catch((error) => say(`The network did not answer. ${explain(error)}`));
  });
}
