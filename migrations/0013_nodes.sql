-- The servers that share this catalog. Times are the database's own.
CREATE TABLE nodes (
    -- Its data folder's.
    id TEXT NOT NULL PRIMARY KEY,
    -- New at each start. Leases name it as their holder.
    run TEXT NOT NULL,
    address TEXT NOT NULL,
    version TEXT NOT NULL,
    -- Whether it answers, and has indexed the library.
    is_ready BIGINT NOT NULL,
    -- Whether it reaches enough members to write.
    can_store BIGINT NOT NULL,
    is_draining BIGINT NOT NULL,
    started_ms BIGINT NOT NULL,
    seen_ms BIGINT NOT NULL,
    -- It counts as alive until then.
    expires_ms BIGINT NOT NULL
);

-- A number that a starting node raises, on the member and then here. A copy that was left behind has a
-- lower one.
CREATE TABLE member_generations (
    member BIGINT NOT NULL PRIMARY KEY,
    generation BIGINT NOT NULL
);
