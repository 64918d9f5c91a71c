// The dialog of ready-made queries, each with one blank to fill in. Go writes them.

/** @import { Draft } from "./subscriptions.js" */
import { writeRecipe } from "../loader.js";
import { byId, coalesce, dialog, el, explain, onClick, onSubmit, show } from "./dom.js";

const recipes = [
  {
    kind: "county",
    title: "A county’s severe alerts",
    about: "Real severe or extreme alerts in the United States",
    ask: "County",
    example: "San Diego, CA",
    help: "A name with its state, or a SAME, FIPS or UGC code such as 006073. Add your location to get the alerts that have only a polygon too.",
    located: true,
  },
  {
    kind: "place",
    title: "Alerts for a place",
    about: "Real alerts whose area holds a point, anywhere on earth",
    ask: "Latitude and longitude",
    example: "-33.87, 151.21",
    help: "Degrees north and east. Alerts of any severity count; tests and exercises do not.",
    located: true,
  },
  {
    kind: "words",
    title: "Keywords",
    about: "Feed items and alerts that mention something",
    ask: "Words and phrases",
    example: 'AI, "heat pump", -sponsored',
    help: "Any one of them will do, as whole words. A minus leaves out the items that have that word.",
  },
  {
    kind: "failures",
    title: "Failed tests",
    about: "JUnit reports with a failure or an error",
    ask: "Part of a test’s or a class’s name (optional)",
    example: "checkout",
    help: "Leave it empty to hear of every failure.",
  },
];

/** Two decimals are about a kilometre: enough for a warning, and not a front door. */
async function whereAmI() {
  if (!isSecureContext) throw new Error("browsers tell a location only over HTTPS, so please type it");
  /** @type {GeolocationPosition} */
  const { coords } = await new Promise((resolve, reject) => {
    const refuse = (/** @type {GeolocationPositionError} */ { code, PERMISSION_DENIED }) => {
      const cause = code === PERMISSION_DENIED ? "this site may not know your location" : "no location was found";
      reject(new Error(`${cause}, so please type it`));
    };
    navigator.geolocation.getCurrentPosition(resolve, refuse, { timeout: 20_000, maximumAge: 60_000 });
  });
  return `${coords.latitude.toFixed(2)}, ${coords.longitude.toFixed(2)}`;
}

/** @param {(draft: Draft) => void} use */
export function startRecipes(use) {
  const box = dialog("recipes");
  const blank = byId("recipe-value", HTMLInputElement);
  let recipe = recipes[0];
  const say = (/** @type {string} */ tone, /** @type {string} */ text) =>
    show(byId("recipe-feedback"), text && el("p", tone, text));

  /** Says how the text is understood. Mistakes wait for the button: nearly all text is one halfway. */
  const review = coalesce(async () => {
    const written = blank.value && (await writeRecipe(recipe.kind, blank.value).catch(() => undefined));
    if (written) say("good", written.label);
  });

  /** @param {typeof recipe} chosen */
  const choose = (chosen) => {
    recipe = chosen;
    byId("recipe-label").textContent = recipe.ask;
    byId("recipe-help").textContent = recipe.help;
    byId("locate").hidden = byId("recipe-privacy").hidden = !recipe.located;
    blank.placeholder = `e.g. ${recipe.example}`;
    blank.value = "";
    say("", "");
  };

  for (const each of recipes) {
    const radio = el("input", { type: "radio", name: "recipe" });
    radio.checked = radio.autofocus = each === recipe;
    radio.addEventListener("change", () => choose(each));
    byId("recipe-choices").append(el("label", {}, radio, el("span", {}, each.title, el("span", "aside", each.about))));
  }
  choose(recipe);
  blank.addEventListener("input", () => {
    say("", "");
    review();
  });
  onClick("open-recipes", () => box.showModal());
  onClick("locate", async () => {
    const asked = recipe;
    say("aside", "Asking the browser…");
    try {
      const point = await whereAmI();
      if (recipe !== asked) return;
      const county = recipe.kind === "county" ? blank.value.replace(/-?\d+\.\d+, *-?\d+\.\d+\s*$/, "").trim() : "";
      blank.value = `${county} ${point}`.trim();
      say("good", (await writeRecipe(recipe.kind, blank.value)).label);
    } catch (error) {
      say("bad", explain(error));
    }
  });
  onSubmit("recipe-form", async () => {
    try {
      const written = await writeRecipe(recipe.kind, blank.value);
      box.close();
      use({ ...written, namespaces: {} });
    } catch (error) {
      say("bad", explain(error));
      blank.focus();
    }
  });
}
