//! Slows the guessing of passwords, without letting the guesser lock anyone out.
//!
//! Each guess spends from three allowances, which refill steadily. One network's guesses at a name
//! come more slowly than the name's allowance refills, so it takes many networks to exhaust that,
//! and even then the network from which the user last signed in is exempt.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

/// An IPv4 address, or the /64 that one IPv6 subscriber is given.
pub(crate) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Allowance {
    NameFromNetwork(String, IpAddr),
    Network(IpAddr),
    Name(String),
}

impl Allowance {
    /// How many guesses it holds, and how long each takes to come back.
    fn size_and_refill(&self) -> (u32, Duration) {
        match self {
            Self::NameFromNetwork(..) => (5, Duration::from_secs(60)),
            Self::Network(_) | Self::Name(_) => (50, Duration::from_secs(10)),
        }
    }
}

/// The allowances that one try at a password spends from.
pub(crate) struct Guess(Vec<Allowance>);

impl Guess {
    pub(crate) fn new(name_key: &str, network: IpAddr, is_usual_network: bool) -> Self {
        let mut allowances = vec![
            Allowance::NameFromNetwork(name_key.to_owned(), network),
            Allowance::Network(network),
        ];
        if !is_usual_network {
            allowances.push(Allowance::Name(name_key.to_owned()));
        }
        Self(allowances)
    }
}

/// When each allowance will be full again. Full ones are forgotten, and every entry cost its maker
/// a password hash, which bounds the map.
#[derive(Default)]
pub(crate) struct Throttle(Mutex<HashMap<Allowance, Instant>>);

impl Throttle {
    /// Spends before the password is checked, so that guesses made at once all count. A refusal
    /// spends nothing, and says how long to wait.
    pub(crate) fn spend(&self, guess: &Guess, now: Instant) -> Result<(), Duration> {
        let mut full_at = self.0.lock();
        let waits = guess.0.iter().filter_map(|allowance| {
            let (size, refill) = allowance.size_and_refill();
            let owed = full_at.get(allowance)?.saturating_duration_since(now);
            Some(owed.saturating_sub(refill * (size - 1)))
        });
        if let Some(wait) = waits.max().filter(|wait| !wait.is_zero()) {
            return Err(wait);
        }
        full_at.retain(|_, at| *at > now);
        for allowance in &guess.0 {
            *full_at.entry(allowance.clone()).or_insert(now) += allowance.size_and_refill().1;
        }
        Ok(())
    }

    /// Gives back a guess that was right, or was never checked.
    pub(crate) fn refund(&self, guess: &Guess) {
        let mut full_at = self.0.lock();
        for allowance in &guess.0 {
            if let Some(at) = full_at.get_mut(allowance) {
                *at = at.checked_sub(allowance.size_and_refill().1).unwrap_or(*at);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guess(name: &str, host: u8) -> Guess {
        Guess::new(name, IpAddr::from([192, 0, 2, host]), false)
    }

    fn admitted(throttle: &Throttle, now: Instant, guesses: impl Iterator<Item = Guess>) -> usize {
        guesses
            .filter(|guess| throttle.spend(guess, now).is_ok())
            .count()
    }

    #[test]
    fn five_guesses_then_one_a_minute() {
        let (throttle, start) = (Throttle::default(), Instant::now());
        let many = || (0..100).map(|_| guess("admin", 1));
        assert_eq!(admitted(&throttle, start, many()), 5);
        let minute = Duration::from_secs(60);
        assert_eq!(throttle.spend(&guess("admin", 1), start), Err(minute));
        assert_eq!(admitted(&throttle, start + minute, many()), 1);
        assert_eq!(admitted(&throttle, start + minute * 60, many()), 5);
    }

    #[test]
    fn right_passwords_are_free() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        for _ in 0..100 {
            assert_eq!(throttle.spend(&guess("admin", 1), now), Ok(()));
            throttle.refund(&guess("admin", 1));
        }
    }

    #[test]
    fn one_network_cannot_try_every_name() {
        let names = (0..200).map(|n| guess(&format!("user {n}"), 1));
        assert_eq!(admitted(&Throttle::default(), Instant::now(), names), 50);
    }

    #[test]
    fn a_stranger_who_never_stops_does_not_lock_the_owner_out() {
        let (throttle, start) = (Throttle::default(), Instant::now());
        for second in 0..3600 {
            let now = start + Duration::from_secs(second);
            let _ = throttle.spend(&guess("admin", 1), now);
            assert_eq!(throttle.spend(&guess("admin", 2), now), Ok(()));
            throttle.refund(&guess("admin", 2));
        }
    }

    #[test]
    fn many_networks_share_one_allowance_that_spares_the_usual_network() {
        let (throttle, now) = (Throttle::default(), Instant::now());
        let crowd = (0..200).map(|host| guess("admin", host));
        assert_eq!(admitted(&throttle, now, crowd), 50);
        let owner = Guess::new("admin", IpAddr::from([192, 0, 2, 250]), true);
        assert_eq!(throttle.spend(&owner, now), Ok(()));
    }

    #[test]
    fn an_ipv6_subscriber_is_one_network() {
        let of = |address: &str| network(address.parse().unwrap());
        assert_eq!(of("2001:db8:0:1::1"), of("2001:db8:0:1:ffff::2"));
        assert_ne!(of("2001:db8:0:1::1"), of("2001:db8:0:2::1"));
        assert_eq!(of("::ffff:192.0.2.1"), of("192.0.2.1"));
    }
}
