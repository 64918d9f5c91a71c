<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Village notice board</title>
    <item>
      <title>Garden chairs</title>
      <category>garden</category>
      <price currency="EUR">25</price>
      <pubDate>Mon, 02 Mar 2026 09:00:00 GMT</pubDate>
      <description>Four chairs, barely used.</description>
    </item>
    <item>
      <title>A heat
        Pump, nearly new</title>
      <category>house</category>
      <price currency="EUR">900</price>
      <pubDate>Tue, 10 Mar 2026 09:00:00 GMT</pubDate>
      <description>Quiet, efficient; O'Brien's "best buy".</description>
    </item>
    <item>
      <title>Paperbacks</title>
      <category>books</category>
      <price currency="EUR">4</price>
      <pubDate>Wed, 18 Mar 2026 09:00:00 GMT</pubDate>
      <description>A box of them, inefficiently packed.</description>
    </item>
  </channel>
</rss>
