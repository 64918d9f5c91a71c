// Ready-made queries, with one blank to fill in.

/** @import { Draft } from "./subscriptions.js" */
import { containsText, literal, tidy } from "./compose.js";
import { byId, dialog, el, explain, onClick, onSubmit, show } from "./dom.js";

/**
 * @typedef {object} Recipe
 * @property {string} title
 * @property {string} about
 * @property {string} ask the label of the blank
 * @property {string} example
 * @property {string} help
 * @property {(value: string) => {xpath: string, label: string}} write throws if the value does not suit
 */

/** @type {Recipe[]} */
const recipes = [
  {
    title: "Keywords in a feed",
    about: "RSS and Atom items that mention something",
    ask: "Keywords",
    example: "solar, heat pump",
    help: "Separate them with commas. Any one will do, in capitals or not, in an item’s title or text.",
    write(value) {
      const keywords = value.split(",").map(tidy).filter(Boolean);
      if (keywords.length === 0) throw new Error("write at least one keyword");
      const mentions = keywords.map(containsText).join(" or ");
      return {
        xpath: `//item[(title | description | content:encoded)[${mentions}]] | //entry[(title | summary | content)[${mentions}]]`,
        label: `Feeds: ${keywords.join(", ")}`,
      };
    },
  },
  {
    title: "One county’s severe alerts",
    about: "Real severe or extreme alerts, as CAP files or feed entries",
    ask: "County code",
    example: "006073",
    help: "A SAME or FIPS code, as on a weather radio: San Diego County is 006073. UGC codes such as CAC073 work too. Tests and exercises are left out.",
    write(value) {
      if (!/^([A-Za-z]{3}\d{3}|\d{5,})$/.test(value))
        throw new Error("write one code, such as 006073, 06073 or CAC073");
      const code = value.toUpperCase().padStart(6, "0"); // SAME is FIPS behind one more digit
      const severe = "[severity = 'Severe' or severity = 'Extreme']";
      const county = `geocode/value[contains-token(., ${literal(code)})]`;
      return {
        xpath: `//alert[status = 'Actual']/info${severe}[area/${county}] | /feed/entry[status = 'Actual']${severe}[${county}]`,
        label: `Severe alerts for ${code}`,
      };
    },
  },
  {
    title: "Failed tests",
    about: "JUnit reports with a failure or an error",
    ask: "Part of a test’s or a class’s name (optional)",
    example: "checkout",
    help: "Leave it empty to hear of every failure.",
    write(value) {
      const named = value && `[(@name | @classname)[${containsText(value)}]]`;
      return {
        xpath: `//testcase[failure or error]${named}`,
        label: value ? `Failed tests: ${value}` : "Failed tests",
      };
    },
  },
];

/** @param {(draft: Draft) => void} use */
export function startRecipes(use) {
  const box = dialog("recipes");
  const blank = byId("recipe-value", HTMLInputElement);
  let recipe = recipes[0];

  /** @param {boolean} complain */
  const write = (complain) => {
    show(byId("recipe-feedback"));
    byId("recipe-query").hidden = true;
    try {
      const written = recipe.write(tidy(blank.value));
      byId("recipe-query").textContent = written.xpath;
      byId("recipe-query").hidden = false;
      return written;
    } catch (error) {
      if (complain) show(byId("recipe-feedback"), el("p", "bad", explain(error)));
      return undefined;
    }
  };

  /** @param {Recipe} chosen */
  const choose = (chosen) => {
    recipe = chosen;
    byId("recipe-label").textContent = recipe.ask;
    byId("recipe-help").textContent = recipe.help;
    blank.placeholder = `e.g. ${recipe.example}`;
    blank.value = "";
    write(false);
  };

  for (const each of recipes) {
    const radio = el("input", { type: "radio", name: "recipe" });
    radio.checked = radio.autofocus = each === recipe;
    radio.addEventListener("change", () => choose(each));
    byId("recipe-choices").append(el("label", {}, radio, el("span", {}, each.title, el("span", "aside", each.about))));
  }
  choose(recipe);
  blank.addEventListener("input", () => write(false));
  onClick("open-recipes", () => box.showModal());
  onSubmit("recipe-form", () => {
    const written = write(true);
    if (!written) return blank.focus();
    box.close();
    use({ ...written, namespaces: {} });
  });
}
