// The dialog for publishing pasted XML.

import { toSource } from "../source.js";
import { byId, dialog, divertLongPastes, el, explain, onClick, onSubmit, show } from "./dom.js";
import { Inspected } from "./inspector.js";
import { count } from "./words.js";

/** @param {(file: File) => void} publish */
export function startPasting(publish) {
  const box = dialog("paste");
  const field = byId("paste-text", HTMLTextAreaElement);
  const name = byId("paste-name", HTMLInputElement);
  const feedback = byId("paste-feedback");
  /** Stands in for the field's text, until other text is put there. */
  let longPaste = "";

  onClick("open-paste", () => box.showModal());
  divertLongPastes(field, (text) => {
    longPaste = text;
    field.value = "";
    show(
      feedback,
      el("p", "good", `${count(text.length, "character")} pasted: too many to show, and ready to publish.`),
    );
  });
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !longPaste) return;
    event.preventDefault();
    field.form?.requestSubmit();
  });
  field.addEventListener("input", () => {
    if (longPaste && field.value.trim() === "") return; // a stray space is no other text
    longPaste = "";
    show(feedback);
  });
  onSubmit("paste-form", async () => {
    const file = new File([toSource(longPaste || field.value)], name.value.trim() || name.placeholder);
    try {
      await Inspected.with(file, () => {}); // a mistake is best shown while the text is still there to mend
    } catch (error) {
      show(feedback, el("p", "bad", explain(error)));
      return field.focus();
    }
    if (!box.open) return; // a double click
    show(feedback);
    field.value = name.value = longPaste = "";
    box.close();
    publish(file);
  });
}
