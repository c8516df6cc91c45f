-- A `definition` is the JSON that the API takes.
CREATE TABLE sites (
    id TEXT NOT NULL PRIMARY KEY,
    definition TEXT NOT NULL,
    -- Positions in the site's log: its end, and how much of it the alerts, the parts and the
    -- checkpoint cover. Each moves in the transaction that makes it true.
    logged BIGINT NOT NULL DEFAULT 0,
    alerted BIGINT NOT NULL DEFAULT 0,
    archived BIGINT NOT NULL DEFAULT 0,
    checkpointed BIGINT NOT NULL DEFAULT 0,
    checkpoint_key TEXT REFERENCES objects (object_key)
);

CREATE TABLE rules (
    id TEXT NOT NULL PRIMARY KEY,
    definition TEXT NOT NULL
);

-- Laid over each other in order, these give the item list.
CREATE TABLE item_lists (
    list_number BIGINT NOT NULL PRIMARY KEY,
    object_key TEXT NOT NULL UNIQUE REFERENCES objects (object_key)
);

-- Each site's log, from its checkpoint on.
CREATE TABLE log_objects (
    site TEXT NOT NULL REFERENCES sites (id),
    log_position BIGINT NOT NULL,
    object_key TEXT NOT NULL UNIQUE REFERENCES objects (object_key),
    PRIMARY KEY (site, log_position)
);

-- Objects of sorted rows. The parts of one run do not overlap.
CREATE TABLE parts (
    object_key TEXT NOT NULL PRIMARY KEY REFERENCES objects (object_key),
    site TEXT NOT NULL REFERENCES sites (id),
    history TEXT NOT NULL,
    run BIGINT NOT NULL,
    row_count BIGINT NOT NULL,
    -- Its first and last rows, as JSON.
    bounds TEXT NOT NULL,
    earliest_ms BIGINT NOT NULL,
    latest_ms BIGINT NOT NULL,
    -- When the newest of its rows reached the server.
    arrived_ms BIGINT NOT NULL,
    -- Set once it has expired or been merged. Queries under way may still read it.
    retired_ms BIGINT
);

CREATE INDEX parts_in_use ON parts (site, history, latest_ms) WHERE retired_ms IS NULL;
CREATE INDEX parts_by_arrival ON parts (history, arrived_ms) WHERE retired_ms IS NULL;
CREATE INDEX parts_retired ON parts (retired_ms) WHERE retired_ms IS NOT NULL;

CREATE TABLE alerts (
    id TEXT NOT NULL PRIMARY KEY,
    rule_id TEXT NOT NULL,
    rule_name TEXT NOT NULL,
    site TEXT NOT NULL REFERENCES sites (id),
    zone TEXT,
    epc TEXT,
    reader TEXT,
    metric TEXT,
    product TEXT,
    -- The rule's when the alert was raised.
    webhook TEXT,
    started_ms BIGINT NOT NULL,
    raised_ms BIGINT NOT NULL,
    acknowledged_ms BIGINT,
    acknowledged_by TEXT,
    note TEXT,
    cleared_ms BIGINT,
    delivery_error TEXT
);

CREATE INDEX alerts_by_time ON alerts (raised_ms, id);
CREATE INDEX alerts_by_epc ON alerts (epc, raised_ms);
CREATE INDEX alerts_open ON alerts (site, raised_ms, id, zone) WHERE cleared_ms IS NULL;

-- The queue of webhook calls: an alert's raising, and its clearing.
CREATE TABLE deliveries (
    alert_id TEXT NOT NULL REFERENCES alerts (id),
    clears BIGINT NOT NULL,
    rule_id TEXT NOT NULL,
    raised_ms BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_ms BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (alert_id, clears)
);

CREATE INDEX deliveries_due ON deliveries (rule_id, due_ms, raised_ms);
