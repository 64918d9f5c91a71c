<notice>
  <title>Bridge closed</title>
  <body><section><p>Use the <em>ferry</em>.</p><section><p>It is free.</p></section></section></body>
</notice>
