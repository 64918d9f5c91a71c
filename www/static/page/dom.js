// Small helpers for the DOM. Strings only ever become text nodes or attribute values.

/** @typedef {Node | string | false | undefined | null} Child */

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {any} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number> | string} [attributes] or just the class
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Record<string, string | number> | string} attributes those named --x are CSS variables
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value !== "") element.setAttribute(name, String(value));
  }
  show(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out the false and empty ones.
 * @param {Element} parent
 * @param {...Child} children
 */
export function show(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @param {string} text
 * @param {Record<string, string | number> | string} attributes or just the class
 * @param {() => unknown} action its failure is shown to the user
 */
export function button(text, attributes, action) {
  const made = el("button", attributes, text);
  made.type = "button";
  onClick(made, action);
  return made;
}

/**
 * @param {HTMLElement | string} target an element or its id
 * @param {() => unknown} action its failure is shown to the user
 */
export function onClick(target, action) {
  (typeof target === "string" ? byId(target) : target).addEventListener("click", () => attempt(action));
}

/**
 * @param {string} id of a form
 * @param {() => unknown} action its failure is shown to the user
 */
export function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action);
  });
}

/** @param {() => unknown} action its failure is shown to the user */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(explain(error));
  }
}

/**
 * An error's message as a sentence.
 * @param {unknown} error
 */
export function explain(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.replace(/^[a-z]+\b(?![-(:])/, (word) => word[0].toUpperCase() + word.slice(1))}${/[.?!]$/.test(text) ? "" : "."}`;
}

/**
 * Makes a list's children equal to rows. Rows that stay are not moved, and so keep their focus.
 * @param {Element} list
 * @param {Element[]} rows
 */
export function arrange(list, rows) {
  const wanted = new Set(rows);
  for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
  let next = list.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else list.insertBefore(row, next);
  }
}

/**
 * Sets text only if it differs: a live region speaks at every change.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Lets the browser handle input. Unlike a timer, it is not slowed in a hidden tab.
 * @returns {Promise<void>}
 */
export function breathe() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Returns a function that asks for work to be done. Requests made meanwhile lead to one more run.
 * @param {() => unknown} work
 * @param {number} [restMs] between runs, for work that a flood of events would keep going
 */
export function coalesce(work, restMs = 0) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await attempt(work);
      await (restMs > 0 ? pause(restMs) : breathe());
    }
    running = false;
  };
}

/** Redrawing a list more often than this only takes time from the peer. */
export const REDRAW_MS = 100;

/** Takes the present toast away, and tells its caller. @type {(taken: boolean) => void} */
let endToast = () => {};

/**
 * @param {string} text
 * @param {HTMLButtonElement} [action]
 * @returns {Promise<boolean>} when the toast has gone: whether its action was taken
 */
export function toast(text, action) {
  endToast(false);
  const box = byId("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(box); // else a dialog would cover it
  show(box, el("span", {}, text), action);
  return new Promise((resolve) => {
    const timer = setInterval(() => box.matches(":hover, :focus-within") || endToast(false), action ? 12_000 : 6000);
    endToast = (taken) => {
      clearInterval(timer);
      show(box);
      resolve(taken);
    };
    action?.addEventListener("click", () => endToast(true), { capture: true }); // first, since the action may bring a toast
  });
}

// The toast is at the end of the page, a long way by Tab.
addEventListener("keydown", (event) => {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
  const undo = byId("toast").querySelector("button");
  if (isUndo && undo?.textContent === "Undo" && !document.activeElement?.matches("input, textarea")) undo.click();
});

/** @param {string} id */
export function dialog(id) {
  const found = byId(id, HTMLDialogElement);
  found.querySelector("header .close")?.addEventListener("click", () => found.close());
  found.addEventListener("mousedown", (event) => event.target === found && found.close()); // the backdrop
  return found;
}

/**
 * @param {Partial<Pick<HTMLInputElement, "webkitdirectory" | "accept">>} [options]
 * @returns {Promise<File[]>}
 */
export function pickFiles(options = {}) {
  const input = Object.assign(el("input", { type: "file" }), options, { hidden: true });
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      resolve([...(input.files ?? [])]);
      input.remove();
    };
    input.click();
  });
}

/**
 * Keeps a very long paste out of a text field, which would take seconds to lay it out.
 * @param {HTMLTextAreaElement} field
 * @param {(text: string) => unknown} take
 */
export function divertLongPastes(field, take) {
  field.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (text.length < 100_000) return;
    event.preventDefault();
    attempt(() => take(text));
  });
}

/**
 * Saves bytes under a type that no browser renders, so that a published SVG or XHTML file cannot run.
 * @param {string} name
 * @param {BlobPart} content
 */
export function download(name, content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  el("a", { href: url, download: name || "document.xml" }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** The first click of a double click may put another button under the pointer, which the second must not press. */
export function ignoreStrayClicks() {
  /** @type {Element | null} */
  let pressed = null;
  const check = (/** @type {MouseEvent} */ event) => {
    const target = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail <= 1) pressed = target;
    else if (target && target !== pressed) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("click", check, { capture: true });
}
