//! The client that calls webhooks and peers, and the addresses that it refuses.
//!
//! A cloud's metadata service trusts whatever reaches it from the machine. Private and loopback
//! addresses are allowed: most receivers are on site.

use std::{
    error::Error as _,
    iter,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    sync::Arc,
    time::Duration,
};

use reqwest::{
    Client,
    dns::{Addrs, Name, Resolve, Resolving},
    redirect,
};
use tokio::task::spawn_blocking;
use url::{Host, Url};

use crate::{Error, Shared};

pub const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// The metadata services that are not link-local: Alibaba's, Azure's and Oracle's.
const METADATA_V4: [Ipv4Addr; 3] = [
    Ipv4Addr::new(100, 100, 100, 200),
    Ipv4Addr::new(168, 63, 129, 16),
    Ipv4Addr::new(192, 0, 0, 192),
];

/// The first 32 bits of AWS's and Google's.
const METADATA_V6: [[u16; 2]; 2] = [[0xfd00, 0xec2], [0xfd20, 0xce]];

/// The prefix under which a NAT64 gateway reaches any IPv4 address.
const NAT64: [u16; 6] = [0x64, 0xff9b, 0, 0, 0, 0];

impl Shared {
    /// It is made when first needed, since that reads the system's certificates.
    pub(crate) async fn client(&self) -> Result<&Client, Error> {
        let make = || async { spawn_blocking(new_client).await? };
        self.client.get_or_try_init(make).await
    }
}

/// A proxy or a redirect would take a call past the guard.
fn new_client() -> Result<Client, Error> {
    let client = Client::builder()
        .user_agent(concat!("Tallyard/", env!("CARGO_PKG_VERSION")))
        .timeout(CALL_TIMEOUT)
        .redirect(redirect::Policy::none())
        .no_proxy()
        .dns_resolver(Arc::new(Resolver));
    client.build().map_err(Error::internal)
}

/// A sentence about `who`. It leaves out the URL, which may hold a secret.
pub fn failure(who: &str, error: reqwest::Error, within: Duration) -> String {
    let (error, seconds) = (error.without_url(), within.as_secs());
    if error.is_timeout() {
        return format!("{who} did not answer within {seconds} seconds.");
    }
    let root = iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
    format!("{who} could not be reached: {cause}.")
}

/// Judges what can be seen without a look-up. A name's addresses are judged at each call.
pub fn check_url(what: &str, text: &str) -> Result<Url, String> {
    let not_http = || format!("A {what} is a URL that starts with http:// or https://.");
    let url = Url::parse(text).map_err(|error| match error {
        url::ParseError::RelativeUrlWithoutBase => not_http(),
        _ => format!("The {what} is not a URL: {error}."),
    })?;
    let address = match url
        .host()
        .filter(|_| ["http", "https"].contains(&url.scheme()))
    {
        None => return Err(not_http()),
        Some(Host::Domain(_)) => return Ok(url),
        Some(Host::Ipv4(address)) => IpAddr::from(address),
        Some(Host::Ipv6(address)) => IpAddr::from(address),
    };
    if is_refused(address) {
        return Err(format!("A {what} cannot lead to {address}: {REFUSED}."));
    }
    Ok(url)
}

const REFUSED: &str = "link-local, metadata, multicast and unspecified addresses are refused";

pub fn is_refused(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            v4.is_link_local()
                || v4.is_multicast()
                || v4.is_broadcast()
                || v4.octets()[0] == 0
                || METADATA_V4.contains(&v4)
        }
        IpAddr::V6(v6) => {
            v6.is_unicast_link_local()
                || v6.is_multicast()
                || v6.is_unspecified()
                || METADATA_V6.iter().any(|p| v6.segments().starts_with(p))
                || behind_nat64(v6).is_some_and(|v4| is_refused(v4.into()))
        }
    }
}

fn behind_nat64(address: Ipv6Addr) -> Option<Ipv4Addr> {
    let is_behind = address.segments().starts_with(&NAT64);
    is_behind.then(|| Ipv4Addr::from_bits(address.to_bits() as u32))
}

/// The client connects to the very addresses that this has judged, so a name cannot change its
/// answer in between.
struct Resolver;

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<_> = found.filter(|found| !is_refused(found.ip())).collect();
            if allowed.is_empty() {
                return Err(REFUSED.into());
            }
            Ok(Box::new(allowed.into_iter()) as Addrs)
        })
    }
}
