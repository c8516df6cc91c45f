//! Where a plain form may send the browser next.

/// `next` if it is a page of this site, else the library. Browsers read `//host` and `/\host` as
/// another site, and drop tabs and line breaks before they look.
pub(crate) fn local_path(next: &str) -> &str {
    let leaves = next.starts_with("//") || next.starts_with("/\\");
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic());
    if next.starts_with('/') && !leaves && is_plain {
        next
    } else {
        "/"
    }
}
