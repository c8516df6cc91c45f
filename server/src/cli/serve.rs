//! `tallyard serve`, and the running of a server that `demo` shares.

use std::{
    env,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use access::Secret;
use anyhow::Context;
use axum::serve::ListenerExt;
use futures::{FutureExt, future::BoxFuture};
use tokio::{net::TcpListener, time::timeout};

use super::memory::Memory;
use crate::{
    cluster,
    duties::Duties,
    logs,
    node::{self, Node},
    web::{self, connection::Connections},
};

/// How long a stop waits for requests that are under way. Supervisors commonly kill after 30 s.
const GRACE: Duration = Duration::from_secs(20);
const SAVING: Duration = Duration::from_secs(5);
const CLOSING: Duration = Duration::from_secs(2);
const SHORTEST_GOOD_TOKEN: usize = 16;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    place: Place,
    /// A storage member, in place of the two in the data folder. Only the first start takes these
    #[arg(long = "member", value_name = "URL")]
    members: Vec<String>,
    /// Take each client's address from the X-Forwarded-For header that your proxy sets
    #[arg(long, env = "TALLYARD_BEHIND_PROXY", value_parser = clap::builder::BoolishValueParser::new())]
    behind_proxy: bool,
    /// The host and port at which other nodes reach this one [default: as --listen]
    #[arg(long, value_name = "ADDRESS", env = "TALLYARD_ADVERTISE")]
    advertise: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

/// Where a server keeps what it has.
#[derive(clap::Args)]
pub(super) struct Place {
    /// The data folder
    #[arg(
        long,
        value_name = "DIR",
        env = "TALLYARD_DATA",
        default_value = "data"
    )]
    pub(super) data: PathBuf,
    /// The catalog's database [default: SQLite in the data folder]
    #[arg(
        long,
        value_name = "URL",
        env = "TALLYARD_DATABASE",
        hide_env_values = true
    )]
    pub(super) database: Option<String>,
}

impl Place {
    /// The URL of the catalog, for a command that must not make one.
    pub(super) fn existing_catalog(&self) -> anyhow::Result<String> {
        let file = library::catalog_file(&self.data);
        match &self.database {
            Some(url) => Ok(url.clone()),
            None if file.is_file() => Ok(catalog::Catalog::sqlite_url(&file)),
            None => anyhow::bail!(
                "{} is not a Tallyard data folder. Give the --data or --database that the server uses.",
                self.data.display()
            ),
        }
    }
}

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

pub(super) async fn run(args: Args) -> anyhow::Result<()> {
    let library = library::Options {
        data: args.place.data,
        database: args.place.database,
        members: args.members,
    };
    let server = Server::open(args.settings, library, args.advertise).await?;
    let greeting = match server.node.access.new_setup_code().await? {
        Some(code) => format!(
            "\nTo make the admin account, open this link. It works once:\n\n  {}/setup?code={}\n\n",
            server.url(),
            code.reveal()
        ),
        None => String::new(),
    };
    let options = web::Options {
        behind_proxy: args.behind_proxy,
        demo_user: None,
    };
    server.serve(options, &greeting).await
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
        if !address.ip().is_loopback() {
            tracing::warn!(%address, "other machines can connect, and without a TLS proxy their passwords travel in the clear");
        }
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
        let stop_asked = stop_signal()?;
        let app =
            web::router(&self.node, options).into_make_service_with_connect_info::<SocketAddr>();
        let stop = &self.node.stopping;
        let connections = Connections {
            listener: self.listener,
            stopping: stop.clone(),
        };
        let listener = connections.tap_io(|connection| {
            // Otherwise the last piece of a streamed answer can wait on a delayed acknowledgement.
            let _ = connection.socket.set_nodelay(true);
        });
        let serving =
            axum::serve(listener, app).with_graceful_shutdown(stop.clone().cancelled_owned());
        let serving = tokio::spawn(serving.into_future());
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
