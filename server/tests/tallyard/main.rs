//! The server's tests, as one binary because each takes long to link.

/// The routes, called in this process.
mod api {
    mod account;
    mod app;
    mod families;
    mod frame;
    mod pages;
    mod permissions;
    mod queries;
    mod session;
    mod tokens;
    mod upload;
    mod users;
}

/// The real binary, started as a user would.
mod program {
    mod demo;
    mod import;
    mod running;
    mod samples;
    mod serve;
    mod sql;
    mod stopping;
}

mod doors;
