-- Times are milliseconds since 1970. Secrets are kept only as hashes.

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    -- The name without its letter case, which is how people sign in.
    name_key TEXT NOT NULL UNIQUE,
    password_hash TEXT NOT NULL,
    role TEXT NOT NULL,
    disabled BIGINT NOT NULL DEFAULT 0,
    units TEXT NOT NULL DEFAULT 'metric',
    revit_version BIGINT,
    -- The network of the latest sign-in, which strangers' wrong guesses do not throttle.
    last_network TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    secret_hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id),
    expires_at BIGINT NOT NULL
);

CREATE INDEX sessions_by_user ON sessions (user_id, expires_at);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    user_id TEXT NOT NULL REFERENCES users (id),
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    last_used_at BIGINT
);

CREATE INDEX tokens_by_user ON tokens (user_id);

-- One row. A transaction that depends on who the admins are writes it first, so that such
-- transactions take turns on every database and across nodes.
CREATE TABLE ownership (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    setup_code_hash TEXT
);

INSERT INTO ownership (id) VALUES (1);
