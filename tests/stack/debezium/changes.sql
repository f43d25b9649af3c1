INSERT INTO parcels (id, small, whole, big, single, twice, price, huge, free, cash, day, clock_ms, clock, seen_ms, seen, seen_zoned, span)
VALUES (
  2, 32767, 2147483647, 9223372036854775807, 'Infinity', 'NaN', 9999999999.99, (repeat('9', 50) || '.9999999999')::numeric,
  1e-40, 92233720368547758.07, 'infinity', '24:00:00', '24:00:00', 'infinity', 'infinity', 'infinity', '178000 years'
), (
  3, -32768, -2147483648, -9223372036854775808, '-Infinity', -1.7976931348623157e308, -9999999999.99, -0.0000000001,
  -1e40, -92233720368547758.07, '-infinity', '00:00:00', '00:00:00', '-infinity', '-infinity', '-infinity', '-1 microsecond'
);
INSERT INTO parcels (id, priority) VALUES (4, NULL);
-- The long text is stored apart, and is not sent again.
UPDATE parcels SET price = 0.01, day = '0001-01-01', seen = '9999-12-31 23:59:59.999999' WHERE id = 1;
DELETE FROM parcels WHERE id = 4;
ALTER TABLE parcels ADD weight numeric(8, 3) DEFAULT 0.5, DROP page, ALTER whole TYPE bigint;
INSERT INTO parcels (id, whole, weight, price) VALUES (5, 5000000000, 12.345, 'NaN');
UPDATE parcels SET id = 6 WHERE id = 5;
