//! Groups of mirrored object stores.
