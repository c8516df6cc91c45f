-- A JSON list.
ALTER TABLE families ADD COLUMN tags TEXT NOT NULL DEFAULT '[]';

-- Aliases, standards, shared parameter files and schedules.
CREATE TABLE documents (
    kind TEXT NOT NULL,
    name_key TEXT NOT NULL,
    name TEXT NOT NULL,
    -- JSON.
    body TEXT NOT NULL,
    entries BIGINT NOT NULL,
    saved_by TEXT NOT NULL,
    saved_ms BIGINT NOT NULL,
    PRIMARY KEY (kind, name_key)
);

-- Every change to a document takes the next number, so nodes can tell that their copies are old.
INSERT INTO counters (name, value) VALUES ('document', 0);
