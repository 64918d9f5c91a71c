"""Evaluates XPath with libxml2: one JSON request a line in, one JSON answer a line out.

lxml's own calls start at the root element and cannot return the document node, so each
expression runs in a stylesheet, which libxslt hands to libxml2.
"""

import json
import sys
from xml.sax.saxutils import quoteattr

from lxml import etree

STYLESHEET = """
<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform" xmlns:p="urn:p">
  <output method="text" encoding="UTF-8"/>
  <template match="/">%s</template>
</stylesheet>"""

VALUE = "<value-of select=%s/>"

# One line for each node, as the function address in oracle_test.go writes it.
ADDRESSES = """
<for-each select=%s>
  <for-each select="ancestor-or-self::node()">
    <value-of select="concat('/', count(preceding-sibling::node()), name())"/>
  </for-each>
  <text>&#10;</text>
</for-each>"""

for line in sys.stdin:
    request = json.loads(line)
    body = (ADDRESSES if request["Nodes"] else VALUE) % quoteattr(request["Expression"])
    transform = etree.XSLT(etree.fromstring(STYLESHEET % body))
    document = etree.fromstring(request["Document"].encode()).getroottree()
    print(json.dumps(str(transform(document))), flush=True)
