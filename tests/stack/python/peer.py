"""Confluent's Python client: checks what the Rust test produced, and produces the same values."""

import sys
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, message_factory

scenario, brokers, url, rusts_topic, our_topic = sys.argv[1:]
registry = SchemaRegistryClient({"url": url})


def exchange(messages):
    """Each message is a key and a value, and each of those a value, a serializer and a deserializer."""
    consumer, producer = Consumer({"bootstrap.servers": brokers, "group.id": "python"}), Producer({"bootstrap.servers": brokers})
    consumer.assign([TopicPartition(rusts_topic, 0, OFFSET_BEGINNING)])
    for parts in messages:
        received, payloads = consumer.poll(30), []
        for field, payload, (value, serialize, deserialize) in zip([MessageField.KEY, MessageField.VALUE], [received.key(), received.value()], parts):
            read = deserialize(payload, SerializationContext(rusts_topic, field, received.headers()))
            assert read == value, f"{read!r} is not {value!r}"
            payloads.append(serialize(value, SerializationContext(our_topic, field)))
        producer.produce(our_topic, key=payloads[0], value=payloads[1])
    assert producer.flush(30) == 0


def avro(schema):
    serialize, deserialize = AvroSerializer(registry, schema), AvroDeserializer(registry)
    return lambda value: (value, serialize, deserialize)


def debezium():
    key, value = avro('"long"'), avro(Path("schemas/envelope.avsc").read_text())
    placed_at = datetime(1969, 12, 31, 23, 59, 59, 999000, timezone.utc)
    before = {"id": 7, "total": Decimal("-12345678.90"), "placed_at": placed_at, "updated_at": 2**60, "reference": 5}
    after = before | {"total": Decimal("1.28"), "reference": "заказ"}
    update = {"before": before, "after": after, "source": {"db": "shop", "snapshot": None}, "op": "u", "ts_ms": 1}
    exchange([(key(7), value(update)), (key(8), value(update)), (key(-1), value(None))])


def top_level_bytes():
    exchange([(avro('"string"')("key"), avro('"bytes"')(b"\x00raw\xff"))])


NO_KEY = (None, lambda *_: None, lambda *_: None)


def json_schema():
    schema = Path("formats/tip.schema.json").read_text()
    tip = {"from": "Åse", "shares": [0.5, 1.0]}
    exchange([(NO_KEY, (tip, JSONSerializer(schema, registry), JSONDeserializer(schema, schema_registry_client=registry)))])


def protobuf(descriptors):
    files = descriptor_pb2.FileDescriptorSet.FromString(Path(descriptors).read_bytes()).file
    classes = message_factory.GetMessages(files)
    line = message_factory.GetMessageClass(classes["shop.Basket"].DESCRIPTOR.nested_types_by_name["Line"])
    values = [classes["shop.Sale"](id=7, total={"cents": -1}, at={"seconds": 1}), classes["shop.Basket"](lines={"k": {}}), line(sku="чай")]
    exchange([(NO_KEY, (value, ProtobufSerializer(type(value), registry), ProtobufDeserializer(type(value), schema_registry_client=registry))) for value in values])


name, *arguments = scenario.split(":", 1)
globals()[name](*arguments)
