//! Connections to other nodes' workers, which notice a node that is paused or gone.

use std::{iter, time::Duration};

use async_trait::async_trait;
use datafusion::common::Result;
use datafusion_distributed::{
    ChannelResolver, GetWorkerInfoRequest, WorkerChannel,
    grpc::{BoxCloneSyncChannel, create_worker_client},
};
use futures::future::join_all;
use http::HeaderMap;
use moka::sync::Cache;
use tokio::time::timeout;
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;
use url::Url;

use super::url_of;
use crate::sql::errors::external;

const PING_EVERY: Duration = Duration::from_secs(1);
/// For a connection, or a ping's answer.
const PATIENCE: Duration = Duration::from_secs(3);
/// A node that did not answer is left out for this long. By then the catalog knows if it is dead.
const SHUNNED_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Channels {
    open: Cache<Url, Channel>,
    failed: Cache<String, ()>,
}

impl Default for Channels {
    fn default() -> Self {
        Self {
            open: (Cache::builder().time_to_idle(Duration::from_secs(600))).build(),
            failed: Cache::builder().time_to_live(SHUNNED_FOR).build(),
        }
    }
}

impl Channels {
    pub fn has_failed_lately(&self, address: &str) -> bool {
        self.failed.contains_key(address)
    }

    /// Those that do not are noted.
    pub async fn all_answer(&self, addresses: &[String], credentials: HeaderMap) -> bool {
        let asked = addresses
            .iter()
            .map(|it| timeout(PING_EVERY, self.ask(it, credentials.clone())));
        let mut all = true;
        for (address, answer) in iter::zip(addresses, join_all(asked).await) {
            if !matches!(answer, Ok(Ok(()))) {
                self.failed.insert(address.clone(), ());
                all = false;
            }
        }
        all
    }

    async fn ask(&self, address: &str, credentials: HeaderMap) -> Result<()> {
        let signed = move |mut request: http::Request<_>| {
            request.headers_mut().extend(credentials.clone());
            request
        };
        let channel = self.channel(&url_of(address)?)?.map_request(signed);
        let mut client = create_worker_client(BoxCloneSyncChannel::new(channel));
        client.get_worker_info(GetWorkerInfoRequest {}).await?;
        Ok(())
    }

    /// It connects when it is first used, and again after a failure.
    fn channel(&self, url: &Url) -> Result<Channel> {
        let endpoint = Endpoint::from_shared(url.to_string()).map_err(external)?;
        Ok(self.open.get_with_by_ref(url, || {
            (endpoint.connect_timeout(PATIENCE))
                .http2_keep_alive_interval(PING_EVERY)
                .keep_alive_timeout(PATIENCE)
                .connect_lazy()
        }))
    }
}

#[async_trait]
impl ChannelResolver for Channels {
    async fn get_worker_client_for_url(&self, url: &Url) -> Result<Box<dyn WorkerChannel>> {
        let channel = BoxCloneSyncChannel::new(self.channel(url)?);
        Ok(create_worker_client(channel))
    }
}
