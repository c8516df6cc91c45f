//! Bodies in, log entries out. It does no I/O.
