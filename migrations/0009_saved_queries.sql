CREATE TABLE saved_queries (
    id BIGINT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    view_name TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    -- JSON: the SQL, the composer's state and the chart.
    definition TEXT NOT NULL,
    updated_at BIGINT NOT NULL
);

-- The views that each saved query's own text names.
CREATE TABLE saved_query_uses (
    query_id BIGINT NOT NULL REFERENCES saved_queries (id),
    view_name TEXT NOT NULL REFERENCES saved_queries (view_name),
    PRIMARY KEY (view_name, query_id)
);

-- Every change to these tables takes the next number first, so that changes take turns.
INSERT INTO counters (name, value) VALUES ('saved query', 0);
