//! Times as the catalog keeps them.

use chrono::{DateTime, Utc};

pub(crate) fn now_ms() -> i64 {
    catalog::now().timestamp_millis()
}

pub(crate) fn from_ms(ms: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(ms).unwrap_or_default()
}
