CREATE TABLE sources (
    name TEXT NOT NULL PRIMARY KEY,
    -- With its password or keys.
    url TEXT NOT NULL,
    added_by TEXT NOT NULL,
    added_ms BIGINT NOT NULL
);

CREATE TABLE sheets (
    name TEXT NOT NULL PRIMARY KEY,
    -- The JSON that the API gives.
    summary TEXT NOT NULL,
    -- Of `content`, which is Parquet in base64.
    checksum TEXT NOT NULL,
    content TEXT NOT NULL
);
