//! A loopback port in front of the S3 server, which can make it hang or disown its key.

use std::io;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};

use crate::servers::s3::{ACCESS_KEY, S3};

pub struct Relay {
    pub endpoint: String,
    mode: watch::Sender<Mode>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Open,
    /// Connections are accepted, and requests are held.
    Hung,
    /// Requests arrive under a key that the server does not know.
    Revoked,
}

impl Relay {
    pub async fn to(s3: &S3) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        let (mode, modes) = watch::channel(Mode::Open);
        let server = s3.endpoint().replace("http://", "");
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server.clone(), modes.clone()));
            }
        });
        Self { endpoint, mode }
    }

    pub fn set(&self, mode: Mode) {
        self.mode.send_replace(mode);
    }
}

async fn relay(
    mut client: TcpStream,
    server: String,
    mut modes: watch::Receiver<Mode>,
) -> io::Result<()> {
    let mut server = TcpStream::connect(server).await?;
    let ((mut requests, mut to_client), (mut answers, mut to_server)) =
        (client.split(), server.split());
    let forward = async {
        let mut bytes = Vec::with_capacity(1 << 16);
        while requests.read_buf(&mut bytes).await? > 0 {
            let mode = modes
                .wait_for(|mode| *mode != Mode::Hung)
                .await
                .map(|mode| *mode);
            let key = bytes
                .windows(ACCESS_KEY.len())
                .position(|part| part == ACCESS_KEY.as_bytes());
            if let (Ok(Mode::Revoked), Some(key)) = (mode, key) {
                bytes[key] = b'X';
            }
            to_server.write_all(&bytes).await?;
            bytes.clear();
        }
        Ok(())
    };
    tokio::select! {
        ended = forward => ended,
        ended = tokio::io::copy(&mut answers, &mut to_client) => ended.map(drop),
    }
}
