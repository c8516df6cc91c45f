-- One row, from this server's first pairing on.
CREATE TABLE own_key (
    id BIGINT NOT NULL PRIMARY KEY,
    secret TEXT NOT NULL,
    -- Where servers that are not its peers call it.
    url TEXT NOT NULL
);

-- What each server of the network says of itself, under its signature.
CREATE TABLE server_cards (
    server BIGINT NOT NULL PRIMARY KEY,
    card TEXT NOT NULL
);

-- The servers that have had a tag.
CREATE TABLE tag_lists (
    epc TEXT NOT NULL PRIMARY KEY,
    entries TEXT NOT NULL,
    -- Whether another server had it last.
    is_elsewhere BIGINT NOT NULL
);

-- The lists that have yet to reach a server.
CREATE TABLE owed_lists (
    server BIGINT NOT NULL,
    epc TEXT NOT NULL,
    entries TEXT NOT NULL,
    turn BIGINT NOT NULL,
    PRIMARY KEY (server, epc)
);

-- One row, which each change of lists locks and counts up.
CREATE TABLE list_state (
    id BIGINT NOT NULL PRIMARY KEY,
    turn BIGINT NOT NULL,
    since_ms BIGINT NOT NULL,
    -- The servers among which the lists were last shared. NULL during a handover.
    seats TEXT,
    sent_bytes BIGINT NOT NULL
);
