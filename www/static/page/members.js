// A group's list of members, and what an admin can do to it.

/** @import { Network, Role } from "../pathcast.js" */
import { attempt, button, byId, coalesce, el, onClick, onSubmit, show, toast } from "./dom.js";
import { startFeeds } from "./host-feeds.js";
import { showLink, showOwnLink } from "./invite.js";
import { forgetKey, rememberKey } from "./keys.js";
import { startTokens } from "./tokens.js";

/** @typedef {ReturnType<Network["group"]["members"]>[number]} Member */

const ROLES = { reader: "Reader", publisher: "Publisher", admin: "Admin" };

/**
 * @param {Network} network
 * @param {import("./link.js").Link} link
 */
export function startMembers(network, { secret, key }) {
  const { group } = network;
  const [nameField, roleField] = [byId("member-name", HTMLInputElement), byId("member-role", HTMLSelectElement)];
  let drawn = "";

  const update = coalesce(() => {
    const [{ role, author, trouble }, members] = [network.status(), group.members()];
    const state = JSON.stringify([role, trouble === "removed", members]);
    if (state === drawn) return;
    drawn = state;
    if (trouble === "removed") forgetKey(secret, key);
    else rememberKey(secret, key, author);
    const [isAdmin, hosted] = [role === "admin", members.some((member) => member.role === "host")];
    byId("group").hidden = role === "";
    byId("member-form").hidden = byId("open-invite").hidden = !isAdmin;
    byId("open-feeds").hidden = !hosted || !isAdmin;
    byId("open-tokens").hidden = !hosted;
    byId("publishing").hidden = byId("jump-to-publishing").hidden = !isAdmin && role !== "publisher";
    const focused = byId("members").querySelector(":focus")?.getAttribute("aria-label");
    const people = members.filter((member) => member.role !== "host");
    show(byId("members"), ...people.map((member) => drawMember(member, isAdmin, author)));
    for (const control of byId("members").querySelectorAll("select"))
      if (control.ariaLabel === focused) control.focus();
  });

  /**
   * @param {string} name
   * @param {Role} [role]
   */
  async function invite(name, role) {
    const text = `Give this to ${name} and nobody else: whoever opens it is ${name}, on any device.`;
    await showLink(`A link for ${name}`, text, await group.invite(name, role));
  }

  /** @param {string} name */
  async function renew(name) {
    const question = `Make a new link for ${name}? The old one stops working. ${name} keeps their subscriptions and inbox.`;
    if (confirm(question)) await invite(name);
  }

  /** @param {string} name */
  async function remove(name) {
    if (!confirm(`Remove ${name}? They get nothing more. What they have already got cannot be taken back.`)) return;
    byId("members-heading").focus({ preventScroll: true }); // the focused button is about to go
    await group.remove(name);
    toast(`${name} is no longer a member.`);
  }

  /**
   * @param {Member} member
   * @param {boolean} isAdmin
   * @param {string} self
   */
  function drawMember({ name, role, owner }, isAdmin, self) {
    const title = el("span", "row-title", name, name === self && " (you)");
    if (!isAdmin || owner || name === self) {
      return el("li", {}, title, el("span", "badge", owner ? "Owner" : ROLES[/** @type {Role} */ (role)]));
    }
    const options = Object.entries(ROLES).map(([value, text]) => el("option", { value }, text));
    const menu = Object.assign(el("select", { "aria-label": `Role of ${name}` }, ...options), { value: role });
    menu.addEventListener("change", () =>
      attempt(() =>
        group.setRole(name, /** @type {Role} */ (menu.value)).catch((error) => {
          menu.value = role;
          throw error;
        }),
      ),
    );
    return el(
      "li",
      {},
      title,
      menu,
      button("New link", { class: "link", "aria-label": `New link for ${name}` }, () => renew(name)),
      button("Remove", { class: "link", "aria-label": `Remove ${name}` }, () => remove(name)),
    );
  }

  onSubmit("member-form", async () => {
    const name = nameField.value.trim().replace(/\s+/g, " ");
    if (name === "") return nameField.focus();
    // Inviting a name again would shut its person out.
    const taken = group.members().find((member) => member.name.toLowerCase() === name.toLowerCase());
    if (taken) throw new Error(`${taken.name} is a member already. Choose another name, or New link beside that one`);
    await invite(name, /** @type {Role} */ (roleField.value));
    [nameField.value, roleField.value] = ["", "reader"];
  });
  onClick("own-link", showOwnLink);
  for (const type of ["members", "status"]) network.addEventListener(type, update);
  update();
  startFeeds(group);
  startTokens(group);
}
