//! How a request reaches the API: in-process on the server, and by `fetch` in the browser.

use std::sync::Arc;

use futures::future::BoxFuture;
use http::{Method, Request, Response, header::CONTENT_TYPE};

use super::{Answer, problem};

type Exchange = BoxFuture<'static, Answer<Response<Vec<u8>>>>;

#[derive(Clone)]
pub struct Transport(Arc<dyn Fn(Request<Vec<u8>>) -> Exchange + Send + Sync>);

impl Transport {
    /// `call` answers a request, whose path starts with `/api/v1`, as the user who wants the page.
    pub fn new<F>(call: F) -> Self
    where
        F: Fn(Request<Vec<u8>>) -> BoxFuture<'static, Response<Vec<u8>>> + Send + Sync + 'static,
    {
        Self(Arc::new(move |request| {
            let response = call(request);
            Box::pin(async { Ok(response.await) })
        }))
    }

    #[cfg(feature = "hydrate")]
    pub(crate) fn fetch() -> Self {
        Self(Arc::new(|request| {
            let exchange = async {
                super::fetch::fetch(request)
                    .await
                    .ok_or_else(super::no_answer)
            };
            Box::pin(send_wrapper::SendWrapper::new(exchange))
        }))
    }

    pub(super) async fn send(
        &self,
        method: Method,
        address: String,
        json: Vec<u8>,
    ) -> Answer<Response<Vec<u8>>> {
        let request = Request::builder()
            .method(method)
            .uri(address)
            .header(CONTENT_TYPE, "application/json")
            .body(json)
            .map_err(|error| {
                problem(
                    400,
                    t!("Bad address"),
                    t!("This cannot be asked for: {error}.", error),
                )
            })?;
        (self.0)(request).await
    }
}
