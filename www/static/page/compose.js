// Writes XPath for people who would rather not: conditions, and queries made of them.

/** @import { Row } from "./inspector.js" */

/** @typedef {Row & {parent?: Place}} Place */
/** @typedef {keyof typeof comparisons} Comparison */
/** @typedef {{place: Place, comparison: Comparison, value: string}} Condition */

export const comparisons = {
  equals: "equals",
  exactly: "is exactly the text",
  word: "contains the word or code",
  text: "contains the text",
  greater: "is greater than",
  least: "is at least",
  less: "is less than",
  most: "is at most",
  after: "is after the date",
  exists: "is there",
};

/** What may touch a word: in prose, and in the HTML that feeds carry as text. */
const PUNCTUATION = `.,;:!?()[]"'/<>&*-–—…“”„‘’«»\u00a0`;
const NUMBER = /^-?(\d+\.?\d*|\.\d+)$/;
/** @type {Partial<Record<Comparison, string>>} */
const OPERATORS = { greater: ">", least: ">=", less: "<", most: "<=" };

/**
 * Digits with a zero in front are a code, and so are more of them than a number can hold.
 * @param {string} text
 */
const isAmount = (text) => NUMBER.test(text) && !/^-?0\d|\d{16}/.test(text);

/**
 * XPath 1.0 has no escapes, so text with both kinds of quote is put together from pieces.
 * @param {string} text
 */
export function literal(text) {
  if (!text.includes("'")) return `'${text}'`;
  if (!text.includes('"')) return `"${text}"`;
  return `concat('${text.split("'").join(`', "'", '`)}')`;
}

/** @param {string} text */
const tidy = (text) => text.replace(/[ \t\r\n]+/g, " ").trim();

/**
 * As XPath's lower-case does it, each character alone and to one character. toLowerCase differs on İ and Σ.
 * @param {string} text
 */
const lowerCase = (text) => [...text].map((character) => [...character.toLowerCase()][0]).join("");

/**
 * A test that the context node has some text, in any case and across line breaks.
 * @param {string} text
 */
function containsText(text) {
  return `contains(lower-case(normalize-space(.)), ${literal(lowerCase(tidy(text)))})`;
}

/**
 * A test for whole words in prose, or for one code of a list.
 * @param {string} word
 * @param {string} sample a value like those that will be tested
 */
function containsWord(word, sample) {
  const listOfCodes = sample.split(" ").every((code) => /^[A-Z]*\d+$/.test(code));
  const isCode = listOfCodes && !word.includes(" ") && word === word.toUpperCase();
  return `${isCode ? "contains-token" : "mentions"}(., ${literal(word)})`;
}

/**
 * A condition as a test on its node, or "" if the node need only be there.
 * @param {Condition} condition
 * @throws if the value does not suit the comparison
 */
export function test({ place, comparison, value: typed }) {
  const value = tidy(typed);
  if (comparison === "exists") return "";
  if (comparison === "equals" && isAmount(value)) return `. = ${value}`;
  if (comparison === "equals" || comparison === "exactly") {
    return `${place.padded ? "normalize-space(.)" : "."} = ${literal(value)}`;
  }
  if (comparison === "after") {
    if (!/^\d{4}-\d\d-\d\d$/.test(value)) throw new Error("choose a date");
    return `seconds(.) > seconds('${value}T23:59:59Z')`;
  }
  if (OPERATORS[comparison]) {
    if (!NUMBER.test(value)) throw new Error("write a number, such as 10 or 4.5, with no commas or units");
    return `. ${OPERATORS[comparison]} ${value}`;
  }
  if (value === "") throw new Error("write what it should contain");
  return comparison === "word" ? containsWord(value, place.value) : containsText(value);
}

/**
 * The likeliest condition on a place.
 * @param {Place} place
 * @returns {Condition}
 */
export function suggest(place) {
  const { value, clipped } = place;
  const words = value.split(" ");
  if (value === "") return { place, comparison: "exists", value };
  if (dateOf(value)) return { place, comparison: "after", value: dateOf(value) };
  // A code that stands alone here may be one of a list in the next document.
  if (
    words.every((word) => /^(0\d{3,}|[A-Z]+\d{3,})$/.test(word)) ||
    (words.length > 1 && words.every((word) => /^\d+$/.test(word)))
  ) {
    return { place, comparison: "word", value: words[0] };
  }
  if (!clipped && words.length <= 4) return { place, comparison: "equals", value };
  const prose = [...value.replace(/<[^>]*>?/g, " ")].map((each) => (PUNCTUATION.includes(each) ? " " : each)).join("");
  const word = prose.split(" ").find((each) => /^[\p{L}\p{M}]{4,}$/u.test(each));
  return word ? { place, comparison: "word", value: word } : { place, comparison: "text", value: words[0] };
}

/**
 * The day before an ISO 8601 or RFC 822 date, so that "after" it finds the sample; else "".
 * @param {string} value
 */
export function dateOf(value) {
  const instant = /^(\d{4}-\d\d-\d\d(T|$)|(\w{3}, )?\d\d? \w{3} \d{4} )/.test(value) ? Date.parse(value) : Number.NaN;
  if (Number.isNaN(instant)) return "";
  return new Date(/^\S+T[\d:.]+$/.test(value) ? Date.parse(`${value}Z`) - 86_400_000 : instant - 86_400_000)
    .toISOString()
    .slice(0, 10);
}

/** @typedef {{step: string, tests: string[], wanted: boolean, children: Map<number | string, Branch>}} Branch */

/**
 * Joins conditions into one query. Those under one element of the sample must hold under one
 * element of a document: a title and a price are then the same item's.
 * @param {Condition[]} conditions
 * @param {boolean} [together] treat like elements of the sample, such as two items, as one
 */
export function compose(conditions, together = false) {
  /** @type {Branch} */
  const top = { step: "", tests: [], wanted: false, children: new Map() };
  /** @type {(place: Place | undefined, above?: boolean) => Branch} */
  const branchOf = (place, above) => {
    if (!place) return top;
    const { children } = branchOf(place.parent, true);
    const key = together && above ? place.step : place.node;
    const branch = children.get(key) ?? { step: place.step, tests: [], wanted: false, children: new Map() };
    children.set(key, branch);
    return branch;
  };
  for (const condition of conditions) {
    const branch = branchOf(condition.place);
    branch.wanted = true;
    branch.tests.push(...[test(condition)].filter(Boolean));
  }
  const [root] = top.children.values();
  return root ? `/${path(root)}` : "";
}

/**
 * Walks down to the element that the conditions share, which is what the query then selects.
 * @param {Branch} branch
 * @returns {string}
 */
function path(branch) {
  const [only, second] = branch.children.values();
  if (only && !second && !branch.wanted && (only.children.size > 0 || only.tests.length === 0)) {
    return `${branch.step}/${path(only)}`;
  }
  const tests = [...branch.tests, ...[...branch.children.values()].map(predicate)];
  return branch.step + tests.map((each) => `[${each}]`).join("");
}

/**
 * @param {Branch} branch
 * @returns {string}
 */
function predicate(branch) {
  const [only, second] = branch.children.values();
  if (only && !second && !branch.wanted) return `${branch.step}/${predicate(only)}`;
  // a[. = 'x'] reads better as a = 'x'. A function's argument cannot move out: it would see only the first a.
  if (!only && branch.tests.length === 1 && branch.tests[0].startsWith(". "))
    return branch.step + branch.tests[0].slice(1);
  return path(branch);
}

/**
 * The elements above a place, outermost first.
 * @type {(place: Place) => Place[]}
 */
export const ancestors = ({ parent }) => (parent ? [...ancestors(parent), parent] : []);

/**
 * Finds like elements, such as two items, over which conditions are spread.
 * @param {Condition[]} conditions
 * @returns {Place[][]} each kind's elements, in the order of their conditions
 */
export function spread(conditions) {
  /** @type {Map<string, Map<number, Place>>} */
  const kinds = new Map();
  for (const above of conditions.flatMap(({ place }) => ancestors(place))) {
    const kind = `${above.parent?.node} ${above.step}`;
    kinds.set(kind, (kinds.get(kind) ?? new Map()).set(above.node, above));
  }
  return [...kinds.values()].filter(({ size }) => size > 1).map((places) => [...places.values()]);
}

/** @param {Condition} condition */
export function inWords({ place, comparison, value }) {
  return `${place.name} ${comparisons[comparison]}${comparison === "exists" ? "" : ` “${tidy(value)}”`}`;
}
