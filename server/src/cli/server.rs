//! The settings of a server, and its running from start to stop. `serve` and `demo` share them.

use std::{
    env,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use access::Secret;
use anyhow::Context;
use futures::{FutureExt, future::BoxFuture};
use tokio::{net::TcpListener, time::timeout};

use super::memory::Memory;
use crate::{
    cluster,
    duties::Duties,
    logs,
    node::{self, Node},
    web::{
        self,
        connection::{Connections, LONGEST_IDLE},
    },
};

/// How long a stop waits for requests that are under way. Supervisors commonly kill after 30 s.
const GRACE: Duration = Duration::from_secs(20);
const SAVING: Duration = Duration::from_secs(5);
const CLOSING: Duration = Duration::from_secs(2);
const SHORTEST_GOOD_TOKEN: usize = 16;

#[derive(clap::Args)]
pub(super) struct Settings {
    /// The address and port to serve on. 0.0.0.0:3000 lets other machines in
    #[arg(
        long,
        value_name = "ADDRESS",
        env = "TALLYARD_LISTEN",
        default_value = "127.0.0.1:3000"
    )]
    listen: String,
    #[command(flatten)]
    memory: Memory,
    /// How long a query may run
    #[arg(long, value_name = "TIME", env = "TALLYARD_QUERY_TIMEOUT")]
    #[arg(default_value_t = query::Limits::default().timeout.into())]
    query_timeout: humantime::Duration,
    /// The most rows in a query's answer
    #[arg(long, value_name = "ROWS", env = "TALLYARD_QUERY_ROWS")]
    #[arg(default_value_t = query::Limits::default().rows)]
    query_rows: usize,
    /// In a cluster, a scan of so many rows is shared among the nodes
    #[arg(long, value_name = "ROWS", env = "TALLYARD_SPREAD_ROWS")]
    #[arg(default_value_t = query::Limits::default().spread_rows)]
    spread_rows: usize,
    /// How long raw reads are kept, from their arrival. Stays and alerts outlive them
    #[arg(long, value_name = "TIME", env = "TALLYARD_READ_RETENTION")]
    #[arg(default_value_t = warehouse::Options::default().read_retention.into())]
    read_retention: humantime::Duration,
    /// What to log. "info,tallyard=debug" adds every request
    #[arg(
        long,
        value_name = "FILTER",
        env = "TALLYARD_LOG",
        default_value = "info"
    )]
    log: String,
    /// How to write the log, which goes to standard error
    #[arg(
        long,
        value_name = "FORMAT",
        env = "TALLYARD_LOG_FORMAT",
        default_value = "text"
    )]
    log_format: logs::Format,
}

/// A server that has its port and its data, but does not answer yet.
pub(super) struct Server {
    pub(super) node: Node,
    pub(super) address: SocketAddr,
    listener: TcpListener,
}

impl Server {
    pub(super) async fn open(
        settings: Settings,
        library: library::Options,
        advertise: Option<String>,
    ) -> anyhow::Result<Self> {
        logs::start(&settings.log, settings.log_format).context("--log is not a valid filter")?;
        let listener = TcpListener::bind(&settings.listen).await.with_context(|| {
            format!(
                "Cannot listen on {}. Give --listen a free address and port, such as 127.0.0.1:3001",
                settings.listen
            )
        })?;
        let address = listener.local_addr()?;
        let node = Node::open(node::Options {
            library,
            cluster: cluster::Options {
                listen: address,
                advertise,
                secret: secret_from("TALLYARD_CLUSTER_SECRET"),
            },
            warehouse: warehouse::Options {
                read_retention: settings.read_retention.into(),
                ..warehouse::Options::default()
            },
            admin_token: secret_from("TALLYARD_ADMIN_TOKEN"),
            cache_bytes: settings.memory.cache_bytes()?,
            query_limits: query::Limits {
                timeout: settings.query_timeout.into(),
                memory_bytes: settings.memory.query_bytes().try_into()?,
                rows: settings.query_rows,
                spread_rows: settings.spread_rows.max(1),
            },
        });
        Ok(Self {
            node: node.await?,
            address,
            listener,
        })
    }

    /// Where a browser on this machine finds the server.
    pub(super) fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    /// Answers until it is told to stop.
    pub(super) async fn serve(self, options: web::Options, greeting: &str) -> anyhow::Result<()> {
        if !self.address.ip().is_loopback() && !options.behind_proxy {
            tracing::warn!(address = %self.address, "other machines can connect, and without a TLS proxy their passwords travel in the clear");
        }
        let stop_asked = stop_signal()?;
        let stop = &self.node.stopping;
        let connections = Connections {
            router: web::router(&self.node, options),
            longest_idle: LONGEST_IDLE,
            stopping: stop.clone(),
        };
        let serving = tokio::spawn(connections.serve(self.listener));
        let duties = Duties::start(&self.node);
        tracing::info!(version = env!("CARGO_PKG_VERSION"), address = %self.address, "started");
        // A server whose output nobody reads any more should still serve.
        let _ = write!(
            io::stdout(),
            "Listening on http://{}\n{greeting}",
            self.address
        );

        let was_replaced = tokio::select! {
            () = stop_asked => false,
            () = self.node.cluster.until_replaced() => true,
        };
        let asked_again = stop_signal()?;
        tracing::info!("stopping");
        stop.cancel();
        let (cluster, tracking) = (&self.node.cluster, &self.node.tracking);
        // The other nodes can no longer reach this one, so the warehouses must not wait for its grace.
        let hand_over = async {
            if !cluster.is_alone() {
                tracking.stop().await;
            }
        };
        let finished = tokio::select! {
            (finished, ()) = async { tokio::join!(timeout(GRACE, serving), hand_over) } => finished.is_ok(),
            () = asked_again => false,
        };
        if !finished {
            tracing::warn!("requests that were under way are left unanswered");
        }
        let saved = async {
            duties.stop().await;
            tracking.stop().await;
        };
        timeout(SAVING, saved).await.ok();
        let closed = timeout(CLOSING, async {
            cluster.leave().await;
            self.node.library.catalog().close().await;
        });
        let catalog_closed = closed.await.is_ok();
        tracing::info!(catalog_closed, "stopped");
        anyhow::ensure!(
            !was_replaced,
            "This node was removed from its cluster, or another process has taken its place. Each \
             node needs an address and a data folder of its own, and not a copy of another's."
        );
        Ok(())
    }
}

/// Not a flag, since a command line shows in the process list.
fn secret_from(variable: &str) -> Option<Secret> {
    let token = env::var(variable).ok()?;
    let token = Some(token.trim()).filter(|token| !token.is_empty())?;
    if token.len() < SHORTEST_GOOD_TOKEN {
        tracing::warn!("{variable} is short enough to guess. Make one with `openssl rand -hex 24`");
    }
    Some(token.into())
}

/// Listens from the moment that it is called, not from the first poll.
#[cfg(unix)]
fn stop_signal() -> io::Result<BoxFuture<'static, ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let either = async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    Ok(either.boxed())
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<BoxFuture<'static, ()>> {
    Ok(tokio::signal::ctrl_c().map(drop).boxed())
}
