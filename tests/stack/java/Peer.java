import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Peer BROKERS CASE...: a case is a scenario, a topic, a count and settings, with spaces between them.
 * The peer reads that many messages with Apicurio's serdes, and answers on the topic with ".back".
 * In the scenario "echo", it answers with what it read. In the others, it has its own copy of each value.
 */
public class Peer {
  private static final String SERDES = "io.apicurio.registry.serde.avro.AvroKafka";

  public static void main(String[] arguments) throws Exception {
    int code = 0;
    try {
      for (String each : List.of(arguments).subList(1, arguments.length)) {
        exchange(arguments[0], List.of(each.split(" ")));
      }
    } catch (Throwable failure) {
      failure.printStackTrace();
      code = 1;
    }
    // Apicurio's HTTP client leaves threads behind.
    System.exit(code);
  }

  private static void exchange(String brokers, List<String> words) throws Exception {
    Map<String, Object> settings = new HashMap<>(Map.of(
        "bootstrap.servers", brokers,
        "auto.offset.reset", "earliest",
        "key.serializer", SERDES + "Serializer",
        "value.serializer", SERDES + "Serializer",
        "key.deserializer", SERDES + "Deserializer",
        "value.deserializer", SERDES + "Deserializer",
        "apicurio.registry.auto-register", "true",
        "apicurio.registry.use-specific-avro-reader", "true"));
    for (String setting : words.subList(3, words.size())) {
      String[] parts = setting.split("=", 2);
      settings.put("apicurio.registry." + parts[0], parts[1]);
    }
    String scenario = words.get(0), topic = words.get(1);
    List<Scenarios.Message> read = read(settings, topic, Integer.parseInt(words.get(2)));
    List<Scenarios.Message> own = scenario.equals("echo") ? read : Scenarios.named(scenario);
    if (!Objects.equals(read, own)) {
      throw new AssertionError(read + " is not " + own);
    }
    try (KafkaProducer<Object, Object> producer = new KafkaProducer<>(settings)) {
      for (Scenarios.Message message : own) {
        producer.send(new ProducerRecord<>(topic + ".back", message.key(), message.value())).get();
      }
    }
  }

  private static List<Scenarios.Message> read(Map<String, Object> settings, String topic, int count) {
    List<Scenarios.Message> read = new ArrayList<>();
    try (KafkaConsumer<Object, Object> consumer = new KafkaConsumer<>(settings)) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      for (int second = 0; second < 60 && read.size() < count; second++) {
        for (ConsumerRecord<Object, Object> record : consumer.poll(Duration.ofSeconds(1))) {
          read.add(new Scenarios.Message(record.key(), record.value()));
        }
      }
    }
    return read;
  }
}
