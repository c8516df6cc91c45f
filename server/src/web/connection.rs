//! Serves connections. `axum::serve` sets no time limits, so it would keep that of a reader which
//! has lost its power for ever.

mod socket;

use std::{net::SocketAddr, pin::pin, time::Duration};

use axum::{Router, extract::ConnectInfo, serve::Listener};
use http::Request;
use hyper_util::{
    rt::{TokioExecutor, TokioIo, TokioTimer},
    server::conn::auto::Builder,
    service::TowerToHyperService,
};
use tokio::{net::TcpListener, time::timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

use self::socket::Socket;

/// Longer than clients commonly keep an idle connection, so that they are the ones to close it.
pub(crate) const LONGEST_IDLE: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub(crate) struct Connections {
    pub(crate) router: Router,
    /// How long the headers of a connection's next request may take to come.
    pub(crate) longest_idle: Duration,
    pub(crate) stopping: CancellationToken,
}

impl Connections {
    /// Returns after a stop, once the requests that were under way have been answered.
    pub(crate) async fn serve(self, mut listener: TcpListener) {
        let (open, stopping) = (TaskTracker::new(), &self.stopping);
        while let Some((stream, peer)) =
            (stopping.run_until_cancelled(Listener::accept(&mut listener))).await
        {
            let socket = Socket::new(stream, stopping.clone());
            open.spawn(self.clone().serve_one(socket, peer));
        }
        drop(listener);
        open.close();
        open.wait().await;
    }

    async fn serve_one(self, socket: Socket, peer: SocketAddr) {
        let mut builder = Builder::new(TokioExecutor::new());
        (builder.http1().timer(TokioTimer::new())).header_read_timeout(self.longest_idle);
        (builder.http2().timer(TokioTimer::new())).keep_alive_interval(self.longest_idle);

        // Those limits begin only once the first bytes have told the protocol.
        let asked = CancellationToken::new();
        let first_request = timeout(self.longest_idle, asked.clone().cancelled_owned());
        let service = self.router.map_request(move |mut request: Request<_>| {
            asked.cancel();
            request.extensions_mut().insert(ConnectInfo(peer));
            request
        });
        let service = TowerToHyperService::new(service);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));
        tokio::select! {
            _ = connection.as_mut() => {}
            Err(_) = first_request => {}
            () = self.stopping.cancelled() => {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use axum::routing::get;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpStream,
        time::sleep,
    };

    use super::*;

    const LIMIT: Duration = Duration::from_secs(1);

    /// What a client that sends only this has received when the server closes on it.
    async fn received(sent: &str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let mut client = TcpStream::connect(address).await.unwrap();
        client.write_all(sent.as_bytes()).await.unwrap();
        let connections = Connections {
            router: Router::new().route("/", get(|| sleep(LIMIT * 2))),
            longest_idle: LIMIT,
            stopping: CancellationToken::new(),
        };
        tokio::spawn(connections.serve(listener));
        let mut text = String::new();
        let closed = timeout(LONGEST_IDLE, client.read_to_string(&mut text));
        closed.await.unwrap().unwrap();
        text
    }

    #[tokio::test]
    async fn a_silent_client_is_closed_on_but_a_slow_answer_is_not_cut() {
        let whole = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";
        let sent = ["", "P", "GET / HTTP/1.1\r\nHo", whole];
        let texts = futures::future::join_all(sent.map(received)).await;
        let answered = texts.iter().map(|text| text.starts_with("HTTP/1.1 200"));
        assert_eq!(Vec::from_iter(answered), [false, false, false, true]);
    }
}
