<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>https://code.example/teapot/releases</id>
  <title>Releases of teapot, an invented library</title>
  <updated>2026-03-10T14:05:00Z</updated>
  <author><name>teapot</name></author>
  <entry>
    <id>https://code.example/teapot/releases/2.4.1</id>
    <title>teapot 2.4.1</title>
    <updated>2026-03-10T14:05:00Z</updated>
    <link rel="alternate" href="https://code.example/teapot/releases/2.4.1"/>
    <category term="stable"/>
    <category term="security"/>
    <summary>Fixes a Buffer
      Overflow in the spout.</summary>
  </entry>
  <entry>
    <id>https://code.example/teapot/releases/2.5.0-rc1</id>
    <title>teapot 2.5.0-rc1</title>
    <updated>2026-02-27T08:00:00+01:00</updated>
    <link rel="alternate" href="https://code.example/teapot/releases/2.5.0-rc1"/>
    <category term="preview"/>
    <summary>Brews in parallel.</summary>
  </entry>
</feed>
