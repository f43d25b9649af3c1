"""fastavro: checks a container file that the Rust test wrote, and writes a copy in the same codec."""

import sys
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import fastavro

codec, source, target = sys.argv[1:]
epoch = datetime(1970, 1, 1, tzinfo=timezone.utc)
expected = [
    {"id": id, "total": Decimal(-id) / 100, "placed_at": epoch + timedelta(milliseconds=id), "updated_at": 0, "reference": str(id)}
    for id in range(9001)
]
with open(source, "rb") as ours, open(target, "wb") as copy:
    reader = fastavro.reader(ours)
    assert (reader.codec, reader.metadata["origin"]) == (codec, "rust")
    assert list(reader) == expected
    fastavro.writer(copy, reader.writer_schema, expected, codec=codec)
