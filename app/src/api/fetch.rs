//! One exchange with the server, from a browser.

use http::{Request, Response};

/// Browsers do not say why a request failed, so there is no error to pass on.
pub async fn fetch(request: Request<Vec<u8>>) -> Option<Response<Vec<u8>>> {
    let (head, body) = request.into_parts();
    let abort = AbortOnDrop(web_sys::AbortController::new().ok()?);
    let mut builder = gloo_net::http::RequestBuilder::new(&head.uri.to_string())
        .abort_signal(Some(&abort.0.signal()))
        .method(head.method.as_str().parse().ok()?);
    for (name, value) in &head.headers {
        builder = builder.header(name.as_str(), value.to_str().ok()?);
    }
    let request = if body.is_empty() {
        builder.build()
    } else {
        builder.body(body)
    };
    let response = request.ok()?.send().await.ok()?;
    let body = response.binary().await.ok()?;
    Response::builder()
        .status(response.status())
        .body(body)
        .ok()
}

/// Ends a request that nobody waits for any more, so that the server stops working on it.
struct AbortOnDrop(web_sys::AbortController);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}
