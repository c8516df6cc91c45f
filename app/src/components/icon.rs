//! Line icons, each one path on a 16 by 16 grid.

use leptos::prelude::*;

/// Decoration: the text or label beside it carries the meaning.
#[component]
pub fn Icon(path: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }
}

pub const ALERT: &str = "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.01";
pub const BELL: &str = "M2.5 11.5h11L12 9V6.5a4 4 0 0 0-8 0V9zM6.5 13.75h3";
pub const BOXES: &str = "M1.75 8.5H8v5.25H1.75zM8 8.5h6.25v5.25H8zM4.9 3.25h6.2V8.5H4.9zM8 3.25V5";
pub const CHECK: &str = "m3 8.5 3.5 3.5L13 4.5";
pub const CLOSE: &str = "m4 4 8 8M12 4l-8 8";
pub const CUBE: &str =
    "M8 1.5 13.75 4.75v6.5L8 14.5l-5.75-3.25v-6.5zM2.25 4.75 8 8l5.75-3.25M8 8v6.5";
pub const DATABASE: &str =
    "M3 4c0-2.5 10-2.5 10 0S3 6.5 3 4v8c0 2.5 10 2.5 10 0V4M3 8c0 2.5 10 2.5 10 0";
pub const DOWNLOAD: &str = "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11";
pub const GLOBE: &str =
    "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM2 8h12M8 2c-3 3.5-3 8.5 0 12 3-3.5 3-8.5 0-12z";
pub const GRID: &str = "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z";
pub const INFO: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5v.01";
pub const LEAVE: &str = "M6.5 2.5h-4v11h4M6.5 8H14M11 5l3 3-3 3";
pub const LINK: &str = "M6.5 5H5a3 3 0 0 0 0 6h1.5M9.5 5H11a3 3 0 0 1 0 6H9.5M5.5 8h5";
pub const NETWORK: &str = "M2 6h4v4H2zM10 2h4v4h-4zM10 10h4v4h-4zM6 7l4-3M6 9l4 3";
pub const NODES: &str = "M6 2h4v4H6zM1.5 10h4v4h-4zM10.5 10h4v4h-4zM8 6v2M3.5 10V8h9v2";
pub const NO_SIGNAL: &str =
    "M1.75 6.25a9 9 0 0 1 12.5 0M4.5 9.25a5 5 0 0 1 7 0M8 12.5v.01M2.5 2.5l11 11";
pub const PEOPLE: &str = "M6 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M1.5 13.5c0-4.5 9-4.5 9 0M11 2.75c2 .75 2 3.75 0 4.5M12.5 10.25c1.25.5 2 1.5 2 3.25";
pub const PERSON: &str = "M8 2.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M3 13.5c0-4.5 10-4.5 10 0";
pub const PLUS: &str = "M8 3v10M3 8h10";
pub const PROMPT: &str = "m2.5 4 4 4-4 4M8.5 12.5h5";
pub const PULSE: &str = "M1.5 8.5h3l2-5.5 3 10 2-4.5h3";
pub const ROWS: &str = "M2.5 3.5h11M2.5 8h11M2.5 12.5h11";
pub const SEARCH: &str = "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.5 10.5 14 14";
pub const SLIDERS: &str = "M2 4.5h8M10 2.5v4M12.5 4.5H14M2 11.5h1.5M6 9.5v4M6 11.5h8";
pub const STORAGE: &str = "M2.5 2.5h11v4.5h-11zM2.5 9h11v4.5h-11zM5 4.75h.01M5 11.25h.01";
pub const TAG: &str = "M2.5 2.5h5.25l6 6-5.25 5.25-6-6zM5.5 5.5h.01";
pub const TALLY: &str = "M3.5 3v10M6.5 3v10M9.5 3v10M12.5 3v10M1.5 11l13-6";
pub const UPLOAD: &str = "M8 10.5v-8M4.5 5.5 8 2l3.5 3.5M2.5 13.5h11";
pub const WAREHOUSE: &str = "M2 13.5V6l6-3.5L14 6v7.5M5 13.5V8h6v5.5zM5 10.75h6";
