//! Lets a node in only if the others answer it, have its secret and share its members.

use std::{
    fs, io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use catalog::{Catalog, NodeRun, Roster};
use library::Library;
use store::Store;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;

use super::{Cluster, Inner, Options, Pace, View, calls::CallError, client};

/// Nodes join one at a time, under this lease.
const JOINING: &str = "joining";
const JOINING_TERM: Duration = Duration::from_secs(30);

/// For a node that is alive and has yet to answer. It may be opening a large library.
const PATIENCE: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_millis(250);
const CATALOG_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum JoinError {
    #[error(
        "The node at {0} already serves this catalog. To run several, give them all the same \
         TALLYARD_CLUSTER_SECRET."
    )]
    NoSecret(String),
    #[error("The node at {0} has another TALLYARD_CLUSTER_SECRET, or none. Give them the same.")]
    WrongSecret(String),
    #[error(
        "The node at {0} is alive, but cannot be reached from here: {1}. If that is not its address, \
         start it with --advertise."
    )]
    Unreachable(String, String),
    #[error(
        "Other nodes could not reach this one at {0}. Give --listen or --advertise this machine's \
         own address."
    )]
    Address(String),
    #[error("--advertise takes a host and a port, such as 10.0.0.5:3000.")]
    Advertised,
    #[error("{0} Every node needs the same buckets, or the same shared folders at the same paths.")]
    NotShared(store::Error),
    #[error("The node's id cannot be kept in {}", .0.display())]
    Id(PathBuf, #[source] io::Error),
    #[error(transparent)]
    Client(#[from] reqwest::Error),
    #[error(transparent)]
    Catalog(#[from] catalog::Error),
    #[error(transparent)]
    Library(#[from] library::OpenError),
}

impl Cluster {
    /// It opens the library too, so that two first starts make one first group.
    pub async fn join(
        options: Options,
        library: &library::Options,
    ) -> Result<(Self, Library), JoinError> {
        let catalog = library.open_catalog().await?;
        let own = NodeRun {
            id: folder_id(&library.data)?,
            run: random_id(),
            address: address(&options, &catalog).await?,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        };
        let key = |secret: access::Secret| {
            blake3::derive_key("Tallyard cluster key", secret.reveal().as_bytes()).into()
        };
        let cluster = Self(Arc::new(Inner {
            own,
            key: options.secret.map(key),
            catalog: catalog.apart(CATALOG_PATIENCE),
            pace: Pace::on(&catalog),
            http: client()?,
            view: watch::Sender::new(View {
                roster: Roster::default(),
                since: Instant::now(),
                is_cut_off: false,
            }),
            is_ready: AtomicBool::new(false),
            can_store: AtomicBool::new(false),
            replaced: CancellationToken::new(),
            left: CancellationToken::new(),
        }));

        let turn = cluster.take_turn(&catalog).await?;
        let joined = async {
            let library = Library::open_on(catalog.clone(), library).await?;
            if catalog.can_be_shared() {
                cluster.meet_others(&catalog, library.store()).await?;
                let next = library
                    .store()
                    .next_generation(&catalog.generations().await?)
                    .await;
                for (member, generation) in next.map_err(JoinError::NotShared)? {
                    catalog.note_generation(member, generation).await?;
                }
            }
            cluster.check_storage(library.store()).await;
            catalog
                .add_node(&cluster.0.own, cluster.0.pace.term)
                .await?;
            cluster.start_pulse(&catalog).await?;
            Ok::<_, JoinError>(library)
        };
        let joined = joined.await;
        if let Some(turn) = turn {
            catalog.release(turn).await?;
        }
        Ok((cluster, joined?))
    }

    /// Or renews it. Its holder is the data folder, so that a restart need not wait.
    async fn take_turn(&self, catalog: &Catalog) -> Result<Option<catalog::Lease>, JoinError> {
        while catalog.can_be_shared() {
            match catalog.lease(JOINING, &self.0.own.id, JOINING_TERM).await? {
                None => sleep(RETRY_AFTER).await,
                turn => return Ok(turn),
            }
        }
        Ok(None)
    }

    /// A node that was killed a moment ago still counts as alive, so a refusal waits out its term.
    async fn meet_others(&self, catalog: &Catalog, store: &Store) -> Result<(), JoinError> {
        let (begun, mut met) = (Instant::now(), Vec::new());
        loop {
            let roster = catalog.roster().await?;
            let Some(other) = self.others(&roster).find(|it| !met.contains(&it.own)) else {
                return Ok(());
            };
            let (address, term) = (other.own.address.clone(), self.0.pace.term + RETRY_AFTER);
            let (refusal, patience) = if !self.has_secret() {
                (JoinError::NoSecret(address), term)
            } else if address == self.address()
                || (is_loopback(self.address()) && !is_loopback(&address))
            {
                (JoinError::Address(self.address().to_owned()), term)
            } else {
                let mark = fastrand::u64(..);
                match store
                    .check_shared(mark, self.find_marks(&address, mark))
                    .await
                {
                    Ok(verdict) => {
                        verdict.map_err(JoinError::NotShared)?;
                        met.push(other.own.clone());
                        continue;
                    }
                    Err(CallError::Refused) => return Err(JoinError::WrongSecret(address)),
                    Err(CallError::OneWay) => {
                        return Err(JoinError::Address(self.address().into()));
                    }
                    Err(cause) => (JoinError::Unreachable(address, cause.to_string()), PATIENCE),
                }
            };
            if begun.elapsed() > patience {
                return Err(refusal);
            }
            sleep(RETRY_AFTER).await;
            self.take_turn(catalog).await?;
        }
    }
}

/// A node that listens on every interface is called on the one by which it reaches the catalog.
async fn address(options: &Options, catalog: &Catalog) -> Result<String, JoinError> {
    if let Some(typed) = &options.advertise {
        let typed = typed
            .trim()
            .trim_start_matches("http://")
            .trim_end_matches('/');
        let parsed = typed.parse::<http::uri::Authority>().ok();
        let parsed = parsed.filter(|it| it.port().is_some() && !typed.contains('@'));
        return Ok(parsed.ok_or(JoinError::Advertised)?.as_str().to_lowercase());
    }
    let mut address = options.listen;
    if address.ip().is_unspecified() {
        let seen = catalog.own_ip().await?.and_then(|ip| ip.parse().ok());
        let seen = seen.filter(|ip: &IpAddr| !ip.is_loopback());
        address.set_ip(seen.unwrap_or(Ipv4Addr::LOCALHOST.into()));
    }
    Ok(address.to_string())
}

fn is_loopback(address: &str) -> bool {
    let parsed = address.parse::<SocketAddr>();
    parsed.is_ok_and(|it| it.ip().is_loopback()) || address.starts_with("localhost:")
}

fn folder_id(data: &Path) -> Result<String, JoinError> {
    let file = data.join("node");
    let kept = fs::read_to_string(&file).unwrap_or_default();
    if u64::from_str_radix(kept.trim(), 16).is_ok() {
        return Ok(kept.trim().to_owned());
    }
    let id = random_id();
    fs::write(&file, format!("{id}\n")).map_err(|error| JoinError::Id(file, error))?;
    Ok(id)
}

fn random_id() -> String {
    format!("{:016x}", fastrand::u64(..))
}
