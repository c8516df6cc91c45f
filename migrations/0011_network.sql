-- How much of a site's log the outbox has had, and the stored size of its objects that hold reads.
ALTER TABLE sites ADD COLUMN posted BIGINT NOT NULL DEFAULT 0;
ALTER TABLE sites ADD COLUMN read_bytes BIGINT NOT NULL DEFAULT 0;

-- Both servers know a pairing by the same id.
CREATE TABLE peers (
    id TEXT NOT NULL PRIMARY KEY,
    -- The invitation's, until it is taken up.
    public_key TEXT NOT NULL,
    -- NULL until the invitation is taken up.
    url TEXT,
    -- What it last said of its sites, as JSON, and when.
    sites TEXT NOT NULL,
    heard_ms BIGINT,
    -- Why the last call to it failed.
    error TEXT,
    added_ms BIGINT NOT NULL
);

-- The calls that are recent enough to be sent again by someone else.
CREATE TABLE peer_calls (
    nonce TEXT NOT NULL PRIMARY KEY,
    sent_ms BIGINT NOT NULL
);
CREATE INDEX peer_calls_by_time ON peer_calls (sent_ms);

-- Messages from this server's sites that have yet to reach their receiver's log.
CREATE TABLE outbox (
    sender TEXT NOT NULL,
    receiver TEXT NOT NULL,
    log_position BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- In base64.
    message TEXT NOT NULL,
    size_bytes BIGINT NOT NULL,
    queued_ms BIGINT NOT NULL,
    PRIMARY KEY (sender, receiver, log_position, ordinal)
);

-- What has left the outbox, and why the last try failed.
CREATE TABLE lanes (
    sender TEXT NOT NULL,
    receiver TEXT NOT NULL,
    sent_bytes BIGINT NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (sender, receiver)
);
