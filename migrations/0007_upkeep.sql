-- Several packs may lie in one object, a bundle. SQLite cannot drop the constraint against that,
-- so `packs` is made anew, and with it the table that refers to it.
CREATE TABLE placed_packs (
    commit_number BIGINT NOT NULL PRIMARY KEY,
    -- The key that the pack was written under. It stays the pack's name.
    pack_key TEXT NOT NULL,
    -- Where its bytes are now.
    object_key TEXT NOT NULL REFERENCES objects (object_key),
    start_byte BIGINT NOT NULL,
    end_byte BIGINT NOT NULL,
    records BIGINT NOT NULL,
    json_bytes BIGINT NOT NULL,
    -- The sequence numbers of the records that a recovery set aside, as JSON.
    set_aside TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE placed_revisions (
    family_id BIGINT NOT NULL REFERENCES families (id),
    revision BIGINT NOT NULL,
    author TEXT NOT NULL,
    time_ms BIGINT NOT NULL,
    type_count BIGINT NOT NULL,
    content_checksum TEXT NOT NULL,
    original_checksum TEXT,
    catalog_checksum TEXT,
    -- Where the record is: a pack, a frame of that pack, and a line of that frame.
    commit_number BIGINT NOT NULL REFERENCES placed_packs (commit_number),
    frame_start BIGINT NOT NULL,
    frame_end BIGINT NOT NULL,
    frame_checksum TEXT NOT NULL,
    frame_line BIGINT NOT NULL,
    PRIMARY KEY (family_id, revision)
);

INSERT INTO placed_packs
    (commit_number, pack_key, object_key, start_byte, end_byte, records, json_bytes)
SELECT commit_number, object_key, object_key, 0, size_bytes, records, json_bytes
FROM packs JOIN objects USING (object_key);
INSERT INTO placed_revisions SELECT * FROM revisions;
DROP TABLE revisions;
DROP TABLE packs;
ALTER TABLE placed_packs RENAME TO packs;
ALTER TABLE placed_revisions RENAME TO revisions;

CREATE INDEX packs_by_object ON packs (object_key);
CREATE INDEX packs_alone ON packs (commit_number) WHERE object_key = pack_key;
CREATE INDEX revisions_by_pack ON revisions (commit_number);
CREATE INDEX revisions_by_original ON revisions (original_checksum)
    WHERE original_checksum IS NOT NULL;
CREATE INDEX revisions_by_catalog ON revisions (catalog_checksum)
    WHERE catalog_checksum IS NOT NULL;

-- Objects that repeat rows of this catalog, for a recovery to find.
CREATE TABLE transcripts (
    folder TEXT NOT NULL PRIMARY KEY,
    object_key TEXT NOT NULL UNIQUE REFERENCES objects (object_key),
    -- The checksum of what it says, which tells whether it is out of date.
    digest TEXT NOT NULL
);

-- The number from which the last recovery let every count go on.
INSERT INTO counters (name, value) VALUES ('recovered', 0);
