-- 'layout' rises with every change to a group or a member. The others give out ids.
INSERT INTO counters (name, value) VALUES ('layout', 0), ('member', 0), ('scrub', 0);
UPDATE counters SET value = (SELECT coalesce(max(id), 0) FROM members)
WHERE name IN ('layout', 'member');

-- NULL is the default quorum, and no limit.
ALTER TABLE storage_groups ADD COLUMN quorum BIGINT;
ALTER TABLE storage_groups ADD COLUMN capacity_bytes BIGINT;
-- While the group is draining, what it held at the start.
ALTER TABLE storage_groups ADD COLUMN drain_bytes BIGINT;

-- A draining member, and how far the copies on the others have been verified.
CREATE TABLE member_drains (
    member_id BIGINT NOT NULL PRIMARY KEY REFERENCES members (id),
    after_key TEXT,
    done_bytes BIGINT NOT NULL DEFAULT 0,
    has_ended BIGINT NOT NULL DEFAULT 0
);

-- Whether members of other groups may have copies, from a move or a write that failed there.
ALTER TABLE objects ADD COLUMN roamed BIGINT NOT NULL DEFAULT 0;

DROP INDEX objects_by_state;
CREATE INDEX objects_by_group ON objects (group_name, object_key, size_bytes) WHERE state = 'live';
CREATE INDEX objects_pending ON objects (created_ms) WHERE state = 'pending';
CREATE INDEX objects_void ON objects (object_key) WHERE state = 'void';

-- The object's, so that a queue is read and summed from its index alone.
ALTER TABLE missing_copies ADD COLUMN size_bytes BIGINT NOT NULL DEFAULT 0;

DROP INDEX missing_copies_by_member;
CREATE INDEX missing_copies_by_member ON missing_copies (member_id, object_key, size_bytes);

-- Copies that members may still have of objects that are gone from the catalog.
CREATE TABLE stray_copies (
    member_id BIGINT NOT NULL REFERENCES members (id),
    object_key TEXT NOT NULL,
    -- When it was first deleted.
    deleted_ms BIGINT,
    PRIMARY KEY (member_id, object_key)
);

-- The scrub that is running, and the last that ran to its end.
CREATE TABLE scrubs (
    id BIGINT NOT NULL PRIMARY KEY,
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT,
    at_group TEXT NOT NULL DEFAULT '',
    after_key TEXT,
    checked BIGINT NOT NULL DEFAULT 0,
    repaired BIGINT NOT NULL DEFAULT 0,
    lost BIGINT NOT NULL DEFAULT 0,
    skipped BIGINT NOT NULL DEFAULT 0,
    done_objects BIGINT NOT NULL DEFAULT 0,
    done_bytes BIGINT NOT NULL DEFAULT 0,
    total_objects BIGINT NOT NULL,
    total_bytes BIGINT NOT NULL
);
