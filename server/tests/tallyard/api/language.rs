//! The language of the pages.

use model::people::Role;

use super::app::{Client, TestApp};

async fn check(client: &Client, tag: &str, heading: &str) {
    let page = client.visit("/").await;
    let page = page.text(200);
    assert!(
        page.contains(&format!(r#"<html lang="{tag}""#)),
        "{page:.200}"
    );
    assert!(page.contains(&format!("{heading} · Tallyard</title>")));
}

#[tokio::test]
async fn a_page_is_in_the_first_language_of_the_browsers_that_there_is() {
    let app = TestApp::new().await;
    let viewer = app.user(Role::Viewer).await;
    check(&viewer, "en", "Library").await;
    for (accepted, tag, heading) in [
        ("zh-CN,zh;q=0.9,en;q=0.8", "zh-Hans", "族库"),
        ("de, en;q=0.5, ZH;q=0.7", "zh-Hans", "族库"),
        ("en-GB,zh;q=0.9", "en", "Library"),
        ("de,;q=,*", "en", "Library"),
    ] {
        check(&viewer.header("accept-language", accepted), tag, heading).await;
    }
}
