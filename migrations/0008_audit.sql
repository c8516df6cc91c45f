-- What people changed. Rows are only ever added.

CREATE TABLE audit_log (
    -- Microseconds since 1970, which keep one person's requests in order.
    at_us BIGINT NOT NULL,
    actor TEXT NOT NULL,
    token TEXT,
    address TEXT,
    area TEXT NOT NULL,
    action TEXT NOT NULL,
    request TEXT,
    note TEXT,
    outcome TEXT NOT NULL,
    status BIGINT,
    -- What a search looks in, in lower case. SQLite's own lower() knows only ASCII.
    words TEXT NOT NULL
);

CREATE INDEX audit_log_by_time ON audit_log (at_us);
CREATE INDEX audit_log_by_actor ON audit_log (actor, at_us);
CREATE INDEX audit_log_by_area ON audit_log (area, at_us);
