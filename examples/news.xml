<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:dc="http://purl.org/dc/elements/1.1/">
  <channel>
    <title>Millford Courier</title>
    <link>https://courier.example/</link>
    <description>Invented news from an invented town</description>
    <item>
      <title>Library roof to get SOLAR
        panels by autumn</title>
      <link>https://courier.example/library-roof</link>
      <guid>https://courier.example/library-roof</guid>
      <pubDate>Thu, 12 Mar 2026 09:30:00 -0700</pubDate>
      <dc:creator>Town desk</dc:creator>
      <category>Town</category>
      <category>Energy</category>
      <description><![CDATA[<p>The council expects the panels to cover <b>half</b> of the bill.</p>]]></description>
    </item>
    <item>
      <title>Podcast: a century of the Alder ferry</title>
      <link>https://courier.example/ferry</link>
      <guid>https://courier.example/ferry</guid>
      <pubDate>Mon, 23 Feb 2026 17:00:00 GMT</pubDate>
      <category>History</category>
      <description>Boats, ropes &amp; one very patient horse.</description>
      <enclosure url="https://courier.example/ferry.mp3" length="31200000" type="audio/mpeg"/>
    </item>
  </channel>
</rss>
