"""Confluent's Python client: peer.py BROKERS REGISTRY CASE...

A case is a scenario, a topic, a subject strategy and a framing, with spaces between them. The peer reads
what the Rust test wrote to the topic, compares it with its own copy, and writes that to the topic with
".back". DESCRIPTORS names a file with the descriptors of the Protobuf messages.
"""

import os
import sys
from collections.abc import Callable
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import Rule, RuleKind, RuleMode, RuleParams, RuleSet, Schema, SchemaReference
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.schema_registry.rules.encryption.encrypt_executor import FieldEncryptionExecutor
from confluent_kafka.schema_registry.rules.encryption.localkms.local_driver import LocalKmsDriver
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

Settings = dict[str, Any]


class Part(NamedTuple):
    """A key or a value."""

    value: Any
    serialize: Callable[[Any, SerializationContext], bytes | None]
    deserialize: Callable[[bytes | None, SerializationContext], Any]


Messages = list[tuple[Part, Part]]
NO_KEY = Part(None, lambda *_: None, lambda *_: None)
PAYMENT = {"card": "Åse", "total": {"amount": Decimal("-1.28")}, "at": datetime(1969, 12, 31, 23, 59, 59, 999999, timezone.utc)}

brokers, url, *cases = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})


def avro_part(schema: str | Schema, value: Any, settings: Settings) -> Part:
    return Part(value, AvroSerializer(registry, schema, conf=settings), AvroDeserializer(registry))


def referring(schema_type: str, file: str, name: str, referred: str) -> Schema:
    registry.register_schema(name, Schema(Path(referred).read_text(), schema_type))
    return Schema(Path(file).read_text(), schema_type, [SchemaReference(name, name, 1)])


def avro(settings: Settings) -> Messages:
    return [(NO_KEY, avro_part(referring("AVRO", "schemas/payment.avsc", "till.Money", "schemas/money.avsc"), PAYMENT, settings))]


def json(settings: Settings) -> Messages:
    serialize = JSONSerializer(referring("JSON", "referring/tip.json", "shares.json", "referring/shares.json"), registry, conf=settings)
    return [(NO_KEY, Part({"from": "Åse", "shares": [0.5, 1.0]}, serialize, JSONDeserializer(None, schema_registry_client=registry)))]


def protobuf(name: str, settings: Settings) -> Messages:
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(Path(os.environ["DESCRIPTORS"]).read_bytes()).file:
        pool.Add(file)
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName(name))
    values = {"shop.Sale": {"id": 7, "total": {"cents": -1}, "at": "1970-01-01T00:00:01Z"}, "shop.Basket.Line": {"sku": "чай"}}
    serialize, deserialize = ProtobufSerializer(message, registry, settings), ProtobufDeserializer(message, schema_registry_client=registry)
    return [(NO_KEY, Part(json_format.ParseDict(values[name], message()), serialize, deserialize))]


def debezium(settings: Settings) -> Messages:
    placed_at = datetime(1969, 12, 31, 23, 59, 59, 999000, timezone.utc)
    before = {"id": 7, "total": Decimal("-12345678.90"), "placed_at": placed_at, "updated_at": 2**60, "reference": 5}
    after = before | {"total": Decimal("1.28"), "reference": "заказ"}
    update = {"before": before, "after": after, "source": {"db": "shop", "snapshot": None}, "op": "u", "ts_ms": 1}
    schema = Path("schemas/envelope.avsc").read_text()
    return [(avro_part('"long"', key, settings), avro_part(schema, value, settings)) for key, value in [(7, update), (8, update), (-1, None)]]


def top_level_bytes(settings: Settings) -> Messages:
    return [(avro_part('"string"', "key", settings), avro_part('"bytes"', b"\x00raw\xff", settings))]


def encrypted(settings: Settings) -> Messages:
    LocalKmsDriver.register()
    FieldEncryptionExecutor.register()
    key = RuleParams({"encrypt.kek.name": "cards", "encrypt.kms.type": "local-kms", "encrypt.kms.key.id": "cards"})
    rule = Rule("encrypt-cards", "", RuleKind.TRANSFORM, RuleMode.WRITEREAD, "ENCRYPT", ["PII"], key, None, None, "ERROR,NONE", False)
    schema = referring("AVRO", "schemas/payment.avsc", "till.Money", "schemas/money.avsc")
    tagged = str(schema.schema_str).replace('"name": "card",', '"name": "card", "confluent:tags": ["PII"],')
    secret = {"secret": "only for this test"}
    registry.register_schema(f"{topic}.back-value", Schema(tagged, "AVRO", schema.references, None, RuleSet(None, [rule])))
    # The client runs only the rules of a version that it has looked up.
    serializer = AvroSerializer(registry, conf=settings | {"auto.register.schemas": False, "use.latest.version": True}, rule_conf=secret)
    return [(NO_KEY, Part(PAYMENT, serializer, AvroDeserializer(registry, rule_conf=secret)))]


def exchange(topic: str, messages: Messages) -> None:
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    for parts in messages:
        received, payloads = consumer.poll(60), []
        headers: list[tuple[str, bytes]] = []
        assert received is not None, f"{topic} has no message"
        for field, payload, part in zip([MessageField.KEY, MessageField.VALUE], [received.key(), received.value()], parts):
            read = part.deserialize(payload, SerializationContext(topic, field, received.headers()))
            assert read == part.value, f"{topic}: {read!r} is not {part.value!r}"
            payloads.append(part.serialize(read, SerializationContext(f"{topic}.back", field, headers)))
        producer.produce(f"{topic}.back", key=payloads[0], value=payloads[1], headers=headers)


SCENARIOS = {scenario.__name__: scenario for scenario in [avro, json, debezium, top_level_bytes, encrypted]}
consumer = Consumer({"bootstrap.servers": brokers, "group.id": "python", "fetch.wait.max.ms": 10})
producer = Producer({"bootstrap.servers": brokers})
for case in cases:
    name, topic, strategy, framing = case.split()
    settings: Settings = {"subject.name.strategy.type": strategy}
    if framing == "GuidInHeader":
        settings["schema.id.serializer"] = header_schema_id_serializer
    exchange(topic, SCENARIOS[name](settings) if name in SCENARIOS else protobuf(name, settings))
assert producer.flush(60) == 0
