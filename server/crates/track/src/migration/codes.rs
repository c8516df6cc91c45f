//! A list of EPCs, each as the length of what it shares with the one before, and the rest.

use model::epc::{Epc, MAX_DIGITS};

/// Of an EPC as postcard writes it.
const MAX_BYTES: usize = 2 + MAX_DIGITS / 2;

pub fn pack<'a>(epcs: impl IntoIterator<Item = &'a Epc>) -> Vec<u8> {
    let (mut packed, mut before) = (Vec::new(), Vec::new());
    for epc in epcs {
        let whole = super::message::to_bytes(epc);
        let shared = whole
            .iter()
            .zip(&before)
            .take_while(|(a, b)| a == b)
            .count();
        packed.push(shared as u8);
        packed.extend(&whole[shared..]);
        before = whole;
    }
    packed
}

/// None if they are malformed, or more than `most`.
pub fn unpack(mut packed: &[u8], most: usize) -> Option<Vec<Epc>> {
    let (mut epcs, mut before) = (Vec::new(), Vec::new());
    while let Some((&shared, rest)) = packed.split_first() {
        let shared = usize::from(shared);
        let mut whole = [before.get(..shared)?, &rest[..rest.len().min(MAX_BYTES)]].concat();
        let (epc, unused) = postcard::take_from_bytes(&whole).ok()?;
        whole.truncate(whole.len() - unused.len());
        packed = &rest[whole.len().checked_sub(shared)?..];
        before = whole;
        epcs.push(epc);
        if epcs.len() > most {
            return None;
        }
    }
    Some(epcs)
}
