CREATE TABLE trucks (
  id integer PRIMARY KEY, plate text NOT NULL, tracker uuid NOT NULL, axles smallint NOT NULL,
  registered date NOT NULL, price numeric(12, 2), kilometres numeric NOT NULL, history text, stops integer[], trailers uuid[]
);
-- Long values are stored apart, and an update that leaves them alone does not send them.
ALTER TABLE trucks ALTER history SET STORAGE EXTERNAL, ALTER stops SET STORAGE EXTERNAL, ALTER trailers SET STORAGE EXTERNAL;
CREATE TABLE trips (id bigint PRIMARY KEY, truck integer, started timestamp(3), ended timestamp, rest time, toll numeric(8, 2));

INSERT INTO trucks VALUES
  (1, 'ZH 1001', '123e4567-e89b-12d3-a456-426614174000', 2, '2019-03-01', 84900.00, 120400.5, repeat('serviced, ', 300),
   ARRAY(SELECT generate_series(1, 600)), array_fill('00000000-0000-4000-8000-000000000001'::uuid, ARRAY[150])),
  (2, 'BE 2002', '9b2f1c4e-7a10-4d3b-8c55-0e6f2a9d4b71', 3, '2024-02-29', NULL, 0.125, NULL, NULL, NULL);
INSERT INTO trips VALUES (1, 1, '2026-11-30 06:00', '2026-11-30 14:30', '00:45', 12.40);
