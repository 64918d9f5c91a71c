<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented alert that is only a test: a query for real alerts must pass it by. -->
<cap:alert xmlns:cap="urn:oasis:names:tc:emergency:cap:1.2">
  <cap:identifier>example-2026-0302-01</cap:identifier>
  <cap:sender>alerts@weather.example</cap:sender>
  <cap:sent>2026-03-02T12:00:00-08:00</cap:sent>
  <cap:status>Test</cap:status>
  <cap:msgType>Alert</cap:msgType>
  <cap:scope>Public</cap:scope>
  <cap:info>
    <cap:category>Safety</cap:category>
    <cap:event>Monthly Siren Test</cap:event>
    <cap:urgency>Immediate</cap:urgency>
    <cap:severity>Extreme</cap:severity>
    <cap:certainty>Observed</cap:certainty>
    <cap:expires>2026-03-02T12:15:00-08:00</cap:expires>
    <cap:headline>The sirens of Birch County sound at noon. This is a test.</cap:headline>
    <cap:area>
      <cap:areaDesc>Birch County</cap:areaDesc>
      <cap:geocode>
        <cap:valueName>SAME</cap:valueName>
        <cap:value>099003</cap:value>
      </cap:geocode>
    </cap:area>
  </cap:info>
</cap:alert>
