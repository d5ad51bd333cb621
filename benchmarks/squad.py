"""Reading files in SQuAD's format."""

import json


def paragraphs(path):
    articles = json.loads(path.read_text(encoding="utf-8"))["data"]
    return [paragraph | {"title": a["title"]} for a in articles for paragraph in a["paragraphs"]]


def spread(items, count):
    """`count` items, evenly spaced."""
    return [items[number * len(items) // count] for number in range(min(count, len(items)))]
