-- Every migration runs on SQLite and on PostgreSQL, so columns are BIGINT, DOUBLE PRECISION or
-- TEXT. Times are milliseconds since 1970, flags are 0 or 1, and checksums are BLAKE3 in hex.

CREATE TABLE settings (
    name TEXT NOT NULL PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE leases (
    duty TEXT NOT NULL PRIMARY KEY,
    holder TEXT NOT NULL,
    -- Rises whenever the lease changes hands.
    fence BIGINT NOT NULL,
    expires_ms BIGINT NOT NULL
);

CREATE TABLE storage_groups (
    name TEXT NOT NULL PRIMARY KEY
);

CREATE TABLE members (
    id BIGINT NOT NULL PRIMARY KEY,
    group_name TEXT NOT NULL REFERENCES storage_groups (name),
    -- A URL, or a path relative to the data folder.
    location TEXT NOT NULL UNIQUE
);

-- An object is pending from before its first byte is written, and then turns live or void, once.
CREATE TABLE objects (
    object_key TEXT NOT NULL PRIMARY KEY,
    group_name TEXT NOT NULL REFERENCES storage_groups (name),
    checksum TEXT NOT NULL,
    size_bytes BIGINT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('pending', 'live', 'void')),
    created_ms BIGINT NOT NULL
);

-- The same bytes are stored once.
CREATE UNIQUE INDEX objects_live ON objects (checksum) WHERE state = 'live';
CREATE INDEX objects_by_state ON objects (state, group_name);

-- The queue of repairs: live objects of which a member has no good copy.
CREATE TABLE missing_copies (
    member_id BIGINT NOT NULL REFERENCES members (id),
    object_key TEXT NOT NULL REFERENCES objects (object_key),
    PRIMARY KEY (object_key, member_id)
);

CREATE INDEX missing_copies_by_member ON missing_copies (member_id, object_key);
