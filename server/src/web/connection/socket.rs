//! A socket that gives up on a client which has stopped reading. Such a client would otherwise
//! keep its event stream or its download's memory for ever, and hold up a stop.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use crate::web::body::LONGEST_STALL;

const LONGEST_STALL_AT_A_STOP: Duration = Duration::from_secs(2);

pub(super) struct Socket {
    stream: TcpStream,
    stopping: CancellationToken,
    /// Runs while a write is blocked.
    patience: Option<BoxFuture<'static, ()>>,
}

impl Socket {
    pub(super) fn new(stream: TcpStream, stopping: CancellationToken) -> Self {
        // Otherwise the last piece of a streamed answer can wait on a delayed acknowledgement.
        let _ = stream.set_nodelay(true);
        Self {
            stream,
            stopping,
            patience: None,
        }
    }
}

async fn patience(stopping: CancellationToken) {
    tokio::select! {
        () = sleep(LONGEST_STALL) => {}
        _ = async { tokio::join!(sleep(LONGEST_STALL_AT_A_STOP), stopping.cancelled()) } => {}
    }
}

impl AsyncWrite for Socket {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        pieces: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let this = &mut *self;
        let written = match Pin::new(&mut this.stream).poll_write_vectored(cx, pieces) {
            Poll::Ready(written) => written,
            Poll::Pending => {
                let start = || patience(this.stopping.clone()).boxed();
                ready!(this.patience.get_or_insert_with(start).poll_unpin(cx));
                Err(io::ErrorKind::TimedOut.into())
            }
        };
        this.patience = None;
        Poll::Ready(written)
    }

    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

#[cfg(test)]
mod tests {
    use tokio::{io::AsyncWriteExt, net::TcpListener};

    use super::*;

    #[tokio::test]
    async fn a_stop_does_not_wait_for_a_client_that_reads_nothing() {
        let stopping = CancellationToken::new();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let _client = TcpStream::connect(address).await.unwrap();
        let mut socket = Socket::new(listener.accept().await.unwrap().0, stopping.clone());
        stopping.cancel();
        let fill = async {
            loop {
                if let Err(error) = socket.write_all(&[0; 1 << 16]).await {
                    return error.kind();
                }
            }
        };
        let ended = tokio::time::timeout(LONGEST_STALL / 2, fill).await;
        assert_eq!(ended, Ok(io::ErrorKind::TimedOut));
    }
}
