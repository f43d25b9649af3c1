-- Every common column type. Row 1 is ordinary, 2 and 3 have each type's ends, and 4 has only nulls.
CREATE EXTENSION hstore;
CREATE TYPE mood AS ENUM ('calm', 'busy');
CREATE TABLE parcels (
  id integer PRIMARY KEY,
  flag boolean, small smallint, whole integer, big bigint, single real, twice double precision,
  price numeric(12, 2), huge numeric(60, 10), free numeric, cash money,
  code char(3), label varchar(20), story text, raw bytea, bits bit(12),
  day date, clock_ms time(3), clock time, clock_zoned timetz,
  seen_ms timestamp(3), seen timestamp, seen_zoned timestamptz, span interval,
  tracking uuid, extra jsonb, page xml, state mood, address inet, place point, tags hstore, sizes int4range,
  counts integer[], names text[], prices numeric(6, 2)[],
  priority integer DEFAULT 5, fee numeric(6, 2) NOT NULL DEFAULT 1.50
);
ALTER TABLE parcels ALTER story SET STORAGE EXTERNAL;
INSERT INTO parcels VALUES (
  1, true, 1, 2, 3, 0.5, 0.1, 19.90, 1.5, 3.14159, 12.34, 'ab', 'чай 🍵', repeat('long ', 600), '\x00ff', B'100000000001',
  '2024-02-29', '12:34:56.789', '12:34:56.789012', '12:34:56+02', '2024-02-29 12:34:56.789', '2024-02-29 12:34:56.789012',
  '2024-02-29 12:34:56.789012+02', '1 month 2 days 3 seconds',
  '123e4567-e89b-12d3-a456-426614174000', '{"a": [1]}', '<a/>', 'busy', '192.0.2.1', '(1.5,-2)', 'a=>1', '[1,5)',
  '{1,NULL}', '{"a b",""}', '{1.50,-0.01}', 1, 2.25
);
