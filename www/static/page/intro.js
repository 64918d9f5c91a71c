// The first minute: an example that subscribes and publishes in two clicks.

import { byId, onClick, preferences } from "./dom.js";
import { firstAddress, link } from "./link.js";

const exampleQuery = {
  xpath: "/alert/info[severity = 'Severe'][area/areaDesc = 'Exampleton']",
  namespaces: {},
  label: "Severe weather in Exampleton",
};

/** An alert in the Common Alerting Protocol. Its status keeps it from those who follow real ones. */
export function exampleAlert() {
  const now = new Date();
  const text = `<?xml version="1.0" encoding="UTF-8"?>
<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2">
  <identifier>example-${now.getTime()}</identifier>
  <sender>weather@example.org</sender>
  <sent>${now.toISOString().slice(0, 19)}-00:00</sent>
  <status>Exercise</status>
  <msgType>Alert</msgType>
  <scope>Public</scope>
  <info>
    <category>Met</category>
    <event>Thunderstorm Warning</event>
    <urgency>Immediate</urgency>
    <severity>Severe</severity>
    <certainty>Observed</certainty>
    <headline>Example: hail and strong wind are heading for Exampleton</headline>
    <area>
      <areaDesc>Exampleton</areaDesc>
      <geocode>
        <valueName>SAME</valueName>
        <value>099001 099003</value>
      </geocode>
    </area>
  </info>
</alert>
`;
  return new File([text], "example-alert.xml");
}

/**
 * @param {(query: typeof exampleQuery) => Promise<unknown>} subscribe
 * @param {(files: File[]) => unknown} publish
 */
export function startIntro(subscribe, publish) {
  const controls = ["example-follow", "example-send", "second-tab"].map((id) => byId(id));
  const finish = (/** @type {number} */ step) => {
    controls[step].parentElement?.classList.add("done");
    const next = controls.find((control) => !control.parentElement?.classList.contains("done"));
    for (const control of controls) control.classList.toggle("primary", control === next);
  };
  /** A quick second click must not overtake the first. @type {Promise<unknown> | undefined} */
  let following;
  onClick(controls[0], async () => {
    following = subscribe(exampleQuery);
    finish(0);
    await following;
  });
  onClick(controls[1], async () => {
    finish(1);
    await following?.catch(() => {});
    publish([exampleAlert()]);
  });
  onClick(controls[2], () => finish(2));
  // This address is of the same network, but may ask for more than that.
  const second = Object.assign(byId("second-tab", HTMLAnchorElement), { href: firstAddress });
  link().then(
    (href) => Object.assign(second, { href }),
    () => {},
  );

  const hide = (/** @type {boolean} */ hidden) => {
    byId("intro").hidden = hidden;
    byId("show-intro").hidden = !hidden;
  };
  hide(preferences.get("hide-intro"));
  for (const [id, hidden, focus] of /** @type {const} */ ([
    ["hide-intro", true, "open-recipes"],
    ["show-intro", false, "example-follow"],
  ])) {
    onClick(id, () => {
      preferences.set("hide-intro", hidden);
      hide(hidden);
      byId(focus).focus();
    });
  }
}
