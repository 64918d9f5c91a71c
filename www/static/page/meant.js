// Guesses what someone meant who typed words or a code where XPath belongs.

/** @import { Verdict } from "./inspector.js" */
/** @import { Draft } from "./subscriptions.js" */
import { writeRecipe } from "../loader.js";

const BARE_WORD = /^[\p{L}_][\p{L}\p{M}\p{N}_.-]*$/u;
const PLAIN_WORDS = /^[^/[\]()=<>@|:$]*\p{L}[^/[\]()=<>@|:$]*$/u;
const COUNTY = /^(\d{5,6}|[a-z]{2}[cz]\d{3}|[^,]+, *[a-z]{2})$/i;

/**
 * @param {string} typed
 * @param {Verdict} verdict on it as XPath
 * @returns {Promise<{refusal: string, offers: {text: string, draft: Draft}[]} | undefined>} nothing if it is to be taken as it is
 */
export async function secondGuess(typed, { problem, constant }) {
  const text = typed.trim();
  const bare = BARE_WORD.test(text);
  const words = PLAIN_WORDS.test(text);
  if (text === "true()" || !(bare || constant || (problem && words))) return undefined; // true() says what it means

  const unquoted = text.replace(/^'(.*)'$/, "$1");
  const offers = [];
  let refusal = "This is not XPath.";
  if (bare) refusal = "As XPath, a word alone asks for a document’s outermost element, and not for its text.";
  if (constant) refusal = "This does not look at the document, so it would match all of them or none.";
  if (COUNTY.test(unquoted)) {
    try {
      const county = await writeRecipe("county", unquoted);
      offers.push({ text: `Follow ${county.label.replace(/^S/, "s")}`, draft: { ...county, namespaces: {} } });
    } catch (/** @type {any} */ error) {
      if (!words) refusal += ` Nor is it a county: ${error.message}.`;
    }
  }
  const keywords = words && offers.length === 0 && (await writeRecipe("words", unquoted).catch(() => undefined));
  if (keywords)
    offers.push({ text: `Follow “${keywords.label}” as a keyword`, draft: { ...keywords, namespaces: {} } });
  if (bare) offers.push({ text: `Subscribe to /${text}`, draft: { xpath: `/${text}`, namespaces: {} } });
  return { refusal, offers };
}
