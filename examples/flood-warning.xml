<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented alert in the Common Alerting Protocol. The places do not exist. -->
<alert xmlns="urn:oasis:names:tc:emergency:cap:1.2">
  <identifier>example-2026-0314-01</identifier>
  <sender>alerts@weather.example</sender>
  <sent>2026-03-14T06:20:00-07:00</sent>
  <status>Actual</status>
  <msgType>Alert</msgType>
  <scope>Public</scope>
  <info>
    <language>en-US</language>
    <category>Met</category>
    <event>Flood Warning</event>
    <urgency>Immediate</urgency>
    <severity>Severe</severity>
    <certainty>Observed</certainty>
    <headline>Flood warning for the Alder River until further notice</headline>
    <description>The Alder River has topped its banks at Millford and is still rising. Low
      roads between Millford and Stony Cross are under water.</description>
    <instruction>Move to higher ground. Do not drive through water.</instruction>
    <parameter>
      <valueName>RiverLevel</valueName>
      <value>4.8 m</value>
    </parameter>
    <area>
      <areaDesc>Alder County; Birch County</areaDesc>
      <geocode>
        <valueName>SAME</valueName>
        <value>099001 099003</value>
      </geocode>
    </area>
  </info>
</alert>
