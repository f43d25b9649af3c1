import depot.Keeps;
import depot.Loaded;
import depot.Mode;
import depot.Shipment;
import depot.Unloaded;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Conversions;
import org.apache.avro.util.TimePeriod;

/** Java's own copy of what tests/java.rs sends. */
class Scenarios {
  record Message(Object key, Object value) {}

  static List<Message> named(String name) {
    return switch (name) {
      case "shipments" -> List.of(
          new Message(new Loaded(1), shipment("2024-02-29T12:34:56", "", "fragile", new BigDecimal("12.8"))),
          new Message(new Loaded(-1), shipment("1969-12-31T23:59:59", "-", null, null)),
          new Message(new Loaded(1), null));
      case "events" -> List.of(new Message(null, new Unloaded(3)), new Message(null, new Loaded(3)));
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static Shipment shipment(String second, String sign, String note, BigDecimal fee) {
    return Shipment.newBuilder()
        .setPrice(new BigDecimal(sign + "9999999999.99"))
        .setRate(new BigDecimal(sign + "12345678901234567890123456789.000000001"))
        // The compiler leaves these two types raw.
        .setMass(new Conversions.BigDecimalConversion().toBytes(new BigDecimal(sign + "1.500"), null, null))
        .setKeeps(new Keeps(new Conversions.DurationConversion()
            .toFixed(TimePeriod.of(14, 3, 4_000_000_000L), Keeps.SCHEMA$, null).bytes()))
        .setId(UUID.fromString("123e4567-e89b-12d3-a456-426614174000"))
        .setPallet(UUID.fromString("ffeeddcc-bbaa-4988-8766-554433221100"))
        .setDay(LocalDate.parse(second.substring(0, 10)))
        .setOpens(LocalTime.parse("00:00:00.001"))
        .setCloses(LocalTime.parse("23:59:59.999999"))
        .setOrdered(Instant.parse(second + ".123Z"))
        .setPacked(Instant.parse(second + ".123456Z"))
        .setScanned(Instant.parse(second + ".123456789Z"))
        .setDue(LocalDateTime.parse(second + ".123"))
        .setLeft(LocalDateTime.parse(second + ".123456"))
        .setArrived(LocalDateTime.parse(second + ".123456789"))
        .setNote(note)
        .setFee(fee)
        .setParts(Arrays.asList(null, Long.MIN_VALUE, "чай 🍵", Mode.SEA, new Unloaded(2), new Loaded(2)))
        .setWeights(Map.of("net", -0.25))
        .build();
  }
}
