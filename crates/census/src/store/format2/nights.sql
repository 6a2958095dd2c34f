-- The night that a sighting belongs to, which is the day before when a run passes midnight. That of
-- a backfill is its day.
ALTER TABLE sightings ADD COLUMN first_night INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sightings ADD COLUMN last_night INTEGER NOT NULL DEFAULT 0;
ALTER TABLE unlisted_versions ADD COLUMN night INTEGER NOT NULL DEFAULT 0;

-- For what is stored already, it is the last night that had begun and that had the server. A result
-- is at most two days younger than its night.
CREATE TEMP VIEW probed AS
SELECT day, started_at, server FROM nights CROSS JOIN results USING (day);

UPDATE sightings SET
    first_night = coalesce(
        (SELECT max(day) FROM probed
         WHERE origin = 'nightly' AND probed.server = sightings.server
           AND started_at <= observed_at AND day >= observed_at / 86400000 - 2),
        observed_at / 86400000),
    last_night = coalesce(
        (SELECT max(day) FROM probed
         WHERE probed.server = sightings.server AND (origin = 'nightly' OR last_seen_at > observed_at)
           AND started_at <= last_seen_at AND day >= last_seen_at / 86400000 - 2),
        last_seen_at / 86400000);

UPDATE unlisted_versions SET night = coalesce(
    (SELECT max(day) FROM probed
     WHERE origin = 'nightly' AND probed.server = unlisted_versions.server
       AND started_at <= observed_at AND day >= observed_at / 86400000 - 2),
    observed_at / 86400000);

DROP VIEW probed;

-- Versions that were removed on purpose, and so may vanish from the published folder.
CREATE TABLE forgotten_versions (
    day          INTEGER NOT NULL,
    published_at INTEGER NOT NULL,
    PRIMARY KEY (day, published_at)
) STRICT, WITHOUT ROWID;
