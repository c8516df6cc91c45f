-- Each holds the last number given out.
CREATE TABLE counters (
    name TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
);

INSERT INTO counters (name, value) VALUES ('sequence', 0), ('commit', 0);

CREATE TABLE packs (
    commit_number BIGINT NOT NULL PRIMARY KEY,
    object_key TEXT NOT NULL UNIQUE REFERENCES objects (object_key),
    records BIGINT NOT NULL,
    json_bytes BIGINT NOT NULL
);

-- A `_key` column is a name folded by the application, as the two databases disagree about case.
CREATE TABLE collections (
    collection_key TEXT NOT NULL PRIMARY KEY,
    -- As it was first spelled.
    collection TEXT NOT NULL
);

CREATE TABLE families (
    id BIGINT NOT NULL PRIMARY KEY,
    name_key TEXT NOT NULL,
    collection_key TEXT NOT NULL REFERENCES collections (collection_key),
    template BIGINT NOT NULL,
    name TEXT NOT NULL,
    revision BIGINT NOT NULL,
    retired BIGINT NOT NULL,
    -- The last commit that changed the family.
    commit_number BIGINT NOT NULL,
    UNIQUE (name_key, collection_key, template)
);

CREATE TABLE revisions (
    family_id BIGINT NOT NULL REFERENCES families (id),
    revision BIGINT NOT NULL,
    author TEXT NOT NULL,
    time_ms BIGINT NOT NULL,
    type_count BIGINT NOT NULL,
    content_checksum TEXT NOT NULL,
    original_checksum TEXT,
    catalog_checksum TEXT,
    -- Where the record is: a pack, a frame of that pack, and a line of that frame.
    commit_number BIGINT NOT NULL REFERENCES packs (commit_number),
    frame_start BIGINT NOT NULL,
    frame_end BIGINT NOT NULL,
    frame_checksum TEXT NOT NULL,
    frame_line BIGINT NOT NULL,
    PRIMARY KEY (family_id, revision)
);
