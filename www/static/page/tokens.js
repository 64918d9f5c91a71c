// A member's tokens, with which scripts use the routes of the group's host.

/** @import { Group } from "../pathcast.js" */
import { button, byId, dialog, el, onClick, onSubmit, show } from "./dom.js";
import { time } from "./words.js";

/** @param {Group} group */
export function startTokens(group) {
  const box = dialog("tokens");
  const [name, made] = [byId("token-name", HTMLInputElement), byId("token", HTMLInputElement)];

  async function list() {
    const rows = (await group.tokens()).map((token) => {
      const revoke = async () => {
        name.focus();
        await group.revokeToken(token.name);
        await list();
      };
      return el(
        "li",
        {},
        el("span", "row-title", token.name),
        button("Revoke", { class: "link", "aria-label": `Revoke ${token.name}` }, revoke),
        el("p", "aside", `made ${time(token.made)}`),
      );
    });
    show(byId("token-list"), ...rows);
  }

  onClick("open-tokens", () => {
    box.showModal();
    return list();
  });
  onSubmit("token-form", async () => {
    made.value = await group.newToken(name.value, { readOnly: byId("token-read-only", HTMLInputElement).checked });
    name.value = "";
    byId("token-made").hidden = false;
    made.select();
    await list();
  });
  box.addEventListener("close", () => {
    made.value = "";
    byId("token-made").hidden = true;
  });
}
