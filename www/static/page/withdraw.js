// Takes back a document of one's own.

/** @import { Network } from "../pathcast.js" */
/** @import { Item } from "./threads.js" */
import { button, el, toast } from "./dom.js";
import { standing } from "./threads.js";

export class Withdrawals {
  #opening;
  #author = "";

  /** @param {Promise<Network>} opening */
  constructor(opening) {
    this.#opening = opening;
    opening.then(
      (network) => (this.#author = network.status().author),
      () => {}, // the page reports it
    );
  }

  /** @param {string} id of a publication */
  button(id) {
    const made = button("Withdraw", "link", async () => {
      if (!confirm("Withdraw this document? Those who have it see that it is cancelled, and nobody else gets it."))
        return;
      await (await this.#opening).withdraw(id);
      const done = el("span", { class: "link", tabindex: -1 }, "Withdrawn");
      const hadFocus = made.matches(":focus");
      made.replaceWith(done);
      if (hadFocus) done.focus();
      toast("Withdrawn.");
    });
    return made;
  }

  /** @param {Item} item */
  buttonsFor(item) {
    return item.author === this.#author && standing(item) === "" ? [this.button(item.id)] : [];
  }
}
