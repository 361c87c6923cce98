"""A reader that crashes, as a decoder may."""

import os

from precedent.indexer.readers.finder import examine_batch


def examine(batch):
    return os._exit(1) if any(file.name == "bad.ply" for file, _ in batch) else examine_batch(batch)
