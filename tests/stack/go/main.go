// Confluent's Go client. It takes the same arguments as ../python/peer.py, which explains them.
package main

import (
	"fmt"
	"math/big"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	registry "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/avrov2"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/jsonschema"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/serde/protobuf"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

type money struct {
	Amount *big.Rat `avro:"amount"`
}

type payment struct {
	Card  string    `avro:"card"`
	Total money     `avro:"total"`
	At    time.Time `avro:"at"`
}

type tip struct {
	From   string    `json:"from"`
	Shares []float64 `json:"shares"`
}

// A format's serializer and deserializer, our own copy of the value, and an empty one to read into.
type format struct {
	serializer   serde.Serializer
	base         *serde.BaseSerializer
	deserializer serde.Deserializer
	own, read    any
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Outside Protobuf the serializers make no references, so this registers the schema and has them take
// its subject's latest version.
func register(client registry.Client, base *serde.BaseSerializer, topic, schemaType, file, name, referred string) {
	inner := registry.SchemaInfo{SchemaType: schemaType, Schema: string(must(os.ReadFile(referred)))}
	must(client.Register(name, inner, false))
	references := []registry.Reference{{Name: name, Subject: name, Version: 1}}
	outer := registry.SchemaInfo{SchemaType: schemaType, Schema: string(must(os.ReadFile(file))), References: references}
	subject := must(base.SubjectNameStrategy(topic, serde.ValueSerde, outer))
	must(client.Register(subject, outer, false))
	// Without a schema of its own, the serializer could not apply a record strategy again.
	base.SubjectNameStrategy = func(string, serde.Type, registry.SchemaInfo) (string, error) { return subject, nil }
	base.Conf.AutoRegisterSchemas, base.Conf.UseLatestVersion = false, true
}

func formatOf(client registry.Client, name, topic string, strategy serde.SubjectNameStrategyType) format {
	switch name {
	case "avro":
		config, reading := avrov2.NewSerializerConfig(), avrov2.NewDeserializerConfig()
		config.SubjectNameStrategyType, reading.SubjectNameStrategyType = strategy, strategy
		serializer := must(avrov2.NewSerializer(client, serde.ValueSerde, config))
		register(client, &serializer.BaseSerializer, topic, "AVRO", "schemas/payment.avsc", "till.Money", "schemas/money.avsc")
		deserializer := must(avrov2.NewDeserializer(client, serde.ValueSerde, reading))
		own := &payment{"Åse", money{big.NewRat(-128, 100)}, time.UnixMicro(-1).UTC()}
		return format{serializer, &serializer.BaseSerializer, deserializer, own, &payment{}}
	case "json":
		config, reading := jsonschema.NewSerializerConfig(), jsonschema.NewDeserializerConfig()
		config.SubjectNameStrategyType, reading.SubjectNameStrategyType = strategy, strategy
		config.EnableValidation, reading.EnableValidation = true, true
		serializer := must(jsonschema.NewSerializer(client, serde.ValueSerde, config))
		register(client, &serializer.BaseSerializer, topic, "JSON", "referring/tip.json", "shares.json", "referring/shares.json")
		deserializer := must(jsonschema.NewDeserializer(client, serde.ValueSerde, reading))
		return format{serializer, &serializer.BaseSerializer, deserializer, &tip{"Åse", []float64{0.5, 1}}, &tip{}}
	}
	var set descriptorpb.FileDescriptorSet
	check(proto.Unmarshal(must(os.ReadFile(os.Getenv("DESCRIPTORS"))), &set))
	message := must(must(protodesc.NewFiles(&set)).FindDescriptorByName(protoreflect.FullName(name))).(protoreflect.MessageDescriptor)
	own, values := dynamicpb.NewMessage(message), map[string]string{
		"shop.Sale":        `{"id": 7, "total": {"cents": -1}, "at": "1970-01-01T00:00:01Z"}`,
		"shop.Basket.Line": `{"sku": "чай"}`,
	}
	check(protojson.Unmarshal([]byte(values[name]), own))
	config, reading := protobuf.NewSerializerConfig(), protobuf.NewDeserializerConfig()
	config.SubjectNameStrategyType, reading.SubjectNameStrategyType = strategy, strategy
	serializer := must(protobuf.NewSerializer(client, serde.ValueSerde, config))
	deserializer := must(protobuf.NewDeserializer(client, serde.ValueSerde, reading))
	return format{serializer, &serializer.BaseSerializer, deserializer, own, dynamicpb.NewMessage(message)}
}

func isEqual(one, other any) bool {
	if message, isProtobuf := one.(proto.Message); isProtobuf {
		return proto.Equal(message, other.(proto.Message))
	}
	return reflect.DeepEqual(one, other)
}

func main() {
	brokers, client := os.Args[1], must(registry.NewClient(registry.NewConfig(os.Args[2])))
	producer := must(kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": brokers, "go.delivery.reports": false}))
	consumer := must(kafka.NewConsumer(&kafka.ConfigMap{"bootstrap.servers": brokers, "group.id": "go", "fetch.wait.max.ms": 10}))
	for _, each := range os.Args[3:] {
		words := strings.Fields(each)
		name, topic, back := words[0], words[1], words[1]+".back"
		format := formatOf(client, name, back, must(serde.ParseSubjectNameStrategyType(words[2])))
		if words[3] == "GuidInHeader" {
			format.base.SchemaIDSerializer = serde.HeaderSchemaIDSerializer
		}

		check(consumer.Assign([]kafka.TopicPartition{{Topic: &topic, Offset: kafka.OffsetBeginning}}))
		received := must(consumer.ReadMessage(time.Minute))
		check(format.deserializer.DeserializeWithHeadersInto(topic, received.Headers, received.Value, format.read))
		if !isEqual(format.read, format.own) {
			panic(fmt.Sprintf("%s: %v is not %v", each, format.read, format.own))
		}
		headers, payload, err := format.serializer.SerializeWithHeaders(back, format.own)
		check(err)
		check(producer.Produce(&kafka.Message{TopicPartition: kafka.TopicPartition{Topic: &back}, Headers: headers, Value: payload}, nil))
	}
	if producer.Flush(60_000) > 0 {
		panic("some messages were not delivered")
	}
}
