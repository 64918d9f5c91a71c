"""Times lxml with pyahocorasick on the documents named.

Each line of standard input has one subscription's words, between tabs. Prints the mean processor
seconds of a pass over the documents, and then how many subscriptions each one matches.
"""

import collections
import pathlib
import sys
import time

import ahocorasick
from lxml import etree

subscribers = collections.defaultdict(list)
for number, line in enumerate(sys.stdin.read().splitlines()):
    for word in line.split("\t"):
        subscribers[word].append(number)
automaton = ahocorasick.Automaton()
for word, numbers in subscribers.items():
    automaton.add_word(word, numbers)
automaton.make_automaton()

PARTS = {"item": {"title", "description", "encoded"}, "entry": {"title", "summary", "content"}}


def local_name(element):
    return str(element.tag).rpartition("}")[2]


def count(document):
    matched = set()
    for item in etree.fromstring(document).iter("{*}item", "{*}entry"):
        wanted = PARTS[local_name(item)]
        for part in item:
            if local_name(part) in wanted:
                for _, numbers in automaton.iter(" ".join("".join(part.itertext()).lower().split())):
                    matched.update(numbers)
    return len(matched)


documents = [pathlib.Path(name).read_bytes() for name in sys.argv[1:]]
passes, start = 0, time.process_time()
while time.process_time() - start < 1:
    counts = [count(document) for document in documents]
    passes += 1
print((time.process_time() - start) / passes, *counts)
