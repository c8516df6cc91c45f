//! Real servers on loopback, each one test's own. `scripts/servers` installs them.

#![allow(dead_code, reason = "each test binary uses a part")]

pub mod postgres;
pub mod s3;

use std::{
    env, fs,
    hash::{BuildHasher, RandomState},
    net::{Ipv4Addr, TcpListener, UdpSocket},
    ops::Range,
    path::PathBuf,
};

/// Below those that the system gives to outgoing connections, so that none takes a stopped server's.
const PORTS: Range<u16> = 20_000..32_000;

/// A TCP port that stays free for its server, even while that is stopped.
pub struct Port {
    pub number: u16,
    /// The UDP port of the same number, which tells the tests of any process that this one is taken.
    _claim: UdpSocket,
}

impl Port {
    pub fn claim() -> Self {
        let start = RandomState::new().hash_one(()) as usize % PORTS.len();
        let mut numbers = PORTS.cycle().skip(start).take(PORTS.len());
        let port = numbers.find_map(|number| {
            let _claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            TcpListener::bind((Ipv4Addr::LOCALHOST, number)).ok()?;
            Some(Self { number, _claim })
        });
        port.expect("a free port")
    }
}

/// Where a program is, with links followed so that its companions are beside it.
fn installed(program: &str) -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .unwrap_or_default();
    let ours = ["seaweedfs", "postgresql"].map(|name| cache.join("tallyard").join(name));
    let debians = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
    let prefixes = ours.into_iter().chain(debians.flatten().map(|v| v.path()));
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(prefixes.map(|prefix| prefix.join("bin")))
        .find_map(|folder| folder.join(program).canonicalize().ok())
        .unwrap_or_else(|| panic!("{program} is not installed. Run scripts/servers."))
}
