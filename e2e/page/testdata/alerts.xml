<feed xmlns="http://www.w3.org/2005/Atom" xmlns:cap="urn:oasis:names:tc:emergency:cap:1.1">
  <title>Alerts for the coast</title>
  <entry>
    <title>Storm over one county</title>
    <cap:status>Actual</cap:status><cap:severity>Severe</cap:severity>
    <cap:geocode><valueName>FIPS6</valueName><value>006073</value></cap:geocode>
  </entry>
  <entry>
    <title>Flood in two counties</title>
    <cap:status>Actual</cap:status><cap:severity>Extreme</cap:severity>
    <cap:geocode><valueName>UGC</valueName><value>CAC065</value><valueName>FIPS6</valueName><value>006065 006073</value></cap:geocode>
  </entry>
  <entry>
    <title>Only a drill</title>
    <cap:status>Exercise</cap:status><cap:severity>Severe</cap:severity>
    <cap:geocode><valueName>FIPS6</valueName><value>006073</value></cap:geocode>
  </entry>
  <entry>
    <title>Only drizzle</title>
    <cap:status>Actual</cap:status><cap:severity>Minor</cap:severity>
    <cap:geocode><valueName>FIPS6</valueName><value>006073</value></cap:geocode>
  </entry>
  <entry>
    <title>Storm elsewhere</title>
    <cap:status>Actual</cap:status><cap:severity>Severe</cap:severity>
    <cap:geocode><valueName>FIPS6</valueName><value>0060731</value></cap:geocode>
  </entry>
</feed>
