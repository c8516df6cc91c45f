//! The server's tests, as one binary because each takes long to link.

/// The routes, called in this process.
mod api {
    mod account;
    mod alerts;
    mod app;
    mod audit;
    mod depot;
    mod epcis;
    mod events;
    mod families;
    mod frame;
    mod health;
    mod items;
    mod language;
    mod pages;
    mod permissions;
    mod queries;
    mod reads;
    mod saved;
    mod selection;
    mod session;
    mod shared;
    mod site_tokens;
    mod sites;
    mod sources;
    mod standards;
    mod stock;
    mod stock_rules;
    mod storage;
    mod storage_faults;
    mod stores;
    mod tag_memory;
    mod tokens;
    mod upload;
    mod users;
}

/// The real binary, started as a user would.
mod program {
    mod buckets;
    mod cancel;
    mod cluster;
    mod demo;
    mod disaster;
    mod import;
    mod keeping;
    mod network;
    mod recovery;
    mod relay;
    mod released;
    mod replay;
    mod running;
    mod samples;
    mod serve;
    mod sql;
    mod stopping;
    mod storage_keys;
    mod warehouse;
}

mod doors;
mod servers;
