"""Has fastavro encode the tests' values under the derived schemas in answers.json.

After changing a type, put its new schema into that file, and run: python3 answers.py
"""

import io
import json
from datetime import date, datetime, time, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import fastavro

OSLO = {"city": "Oslo"}
NOON = datetime(2022, 1, 8, 12, 0, 1, 500000)
INSTANT = NOON.replace(tzinfo=timezone.utc)
CARD = ("com.example.Card", {"last_digits": "42", "surcharge": Decimal("-1.5")})
VALUES = {
    # fastavro fills in `currency`, `retries`, `state` and `stops` from the schema's defaults.
    "Sale": {"saleId": 2**40, "who": "Åse", "billing": OSLO, "shipping": {"city": "Bern"}, "payment": CARD,
             "fee": Decimal("1.50"), "seenFrom": ["::1"]},
    "Integers": {"a": -128, "b": 255, "c": -32768, "d": 65535, "e": 2**32 - 1, "f": 2**63 - 1, "g": 7},
    "Containers": {"sorted": [-1, 2], "hashed": ["a", "b", "c"], "tree": {"k": b"\xff"}, "table": {"x": 1, "y": 200},
                   "triple": [0.5, 1, -2], "raw": b"ab", "digest": b"cd", "boxed": [9], "shared": OSLO, "text": "t",
                   "bytes": b"\0", "id": 5, "nothing": {}},
    "Logical": {"id": UUID(int=1), "price": Decimal("-1.00"), "large": Decimal(10**30), "day": date(2022, 1, 8),
                "time": NOON.time(), "at": INSTANT, "exactly": 1, "local": NOON, "chrono_day": date(1969, 12, 31),
                "chrono_time": time(0, 0, 1), "chrono_at": [INSTANT], "chrono_local": NOON},
    "Pages": {"addresses": {"items": [OSLO], "cursor": b"a", "next": None},
              "numbers": {"items": [], "cursor": b"b", "next": {"items": [1], "cursor": b"c", "next": None}},
              "either": ("Left_String_Address", {"value": "l"})},
    "Sum": {"left": ("Negated", {"term": 1}), "right": ("Sum", {"left": 2, "right": 3})},
    "Line": {"text": "t", "raw": b"r", "maybe": "m"},
    "WithSerde": {"HttpCode": 404, "Email": "a@b", "Kind": "h_t_t_p_call"},
}

path = Path(__file__).with_name("answers.json")
answers = json.loads(path.read_text())
for name, answer in answers.items():
    schema, out = fastavro.parse_schema(answer["schema"]), io.BytesIO()
    fastavro.schemaless_writer(out, schema, VALUES[name])
    answer["hex"] = out.getvalue().hex()
lines = [f"{json.dumps(name)}: {json.dumps(answer)}" for name, answer in answers.items()]
path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
