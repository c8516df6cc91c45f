//! Uploads, revisions, packs and segments.
