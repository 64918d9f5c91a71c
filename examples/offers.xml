<?xml version="1.0" encoding="UTF-8"?>
<offers shop="Stony Cross Hardware">
  <item sku="A-17"><title>Sandbags, ten</title><price currency="USD">8.50</price></item>
  <item sku="B-02"><title>Rubber boots</title><price currency="USD">24.00</price></item>
  <item sku="C-31"><title>Water pump</title><price currency="USD">139.00</price></item>
</offers>
