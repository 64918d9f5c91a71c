<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="checkout" tests="4" failures="1" errors="0" skipped="1" time="14.9" timestamp="2026-03-13T22:41:07">
    <testcase classname="checkout.BasketTest" name="addsAnItem" time="0.02"/>
    <testcase classname="checkout.BasketTest" name="roundsTheTotal" time="0.01">
      <failure message="expected 9.99 but was 9.98">BasketTest.roundsTheTotal, line 48</failure>
    </testcase>
    <testcase classname="checkout.PaymentTest" name="retriesAfterATimeout" time="14.87"/>
    <testcase classname="checkout.PaymentTest" name="refunds" time="0">
      <skipped/>
    </testcase>
  </testsuite>
</testsuites>
