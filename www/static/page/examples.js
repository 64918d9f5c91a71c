// The documents that the page makes up.

/** An alert in the Common Alerting Protocol. It is a sample to build on, and is never sent. */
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
 * The introduction's subscription. Its element is one visitor's own, so that no stranger is subscribed to it.
 * @param {string} mark
 */
export const exampleQuery = (mark) => ({
  xpath: `/example-${mark}[town = 'Exampleton']`,
  namespaces: {},
  label: "Storms in Exampleton",
});

/** @param {string} mark */
export function exampleStorm(mark) {
  const text = `<example-${mark}>
  <town>Exampleton</town>
  <subject>Example: hail and strong wind are heading for Exampleton</subject>
  <summary>This is made up. It came to you because its town is the one that you follow.</summary>
</example-${mark}>
`;
  return new File([text], "example-alert.xml");
}
