"""Times lxml on the queries of standard input, each in turn, over the documents named.

Prints the processor seconds, and then how many queries each document matches.
"""

import pathlib
import sys
import time

from lxml import etree

queries = [etree.XPath(f"boolean({line})") for line in sys.stdin.read().splitlines()]
documents = [pathlib.Path(name).read_bytes() for name in sys.argv[1:]]

counts = []
start = time.process_time()
for document in documents:
    tree = etree.fromstring(document)
    counts.append(sum(query(tree) for query in queries))
print(time.process_time() - start, *counts)
