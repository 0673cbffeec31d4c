"""Writing small collections, and reading back what an index holds."""

import orjson


def write(path, content):
    """Text, bytes, or records as JSON Lines."""
    if isinstance(content, list):
        content = b"\n".join(map(orjson.dumps, content))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def documents(index):
    """Each document's text, by its source and id."""
    texts = {}
    for line in map(orjson.loads, index.export()):
        key = line["_duoyi"]["source"], line["id"]
        assert (key in texts) == (line["_duoyi"]["part"] > 0), f"{key} is stored twice"
        texts[key] = texts.get(key, "") + line["text"]
    return texts


def texts(index):
    return sorted(documents(index).values())


def ids(results):
    return [hit.document for hit in results.hits]


def small_batches(monkeypatch, size):
    """So that a few sentences make a document that spans batches, and many segments."""
    monkeypatch.setattr("duoyi.indexer.batches.BATCH", size)
