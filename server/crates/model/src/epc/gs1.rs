//! The binary encodings of GS1's EPC Tag Data Standard.
//!
//! Each begins with a header byte, three bits of filter, and three of partition. The partition says
//! how the next field is shared between a company's prefix and its own reference. A serial follows.

use std::fmt::Write;

use super::{Epc, Gtin};

/// By partition. The prefix has twelve digits less the partition.
const COMPANY_BITS: [usize; 7] = [40, 37, 34, 30, 27, 24, 20];
const START_BITS: usize = 14;

const SGTIN_96: u8 = 0x30;
const SSCC_96: u8 = 0x31;
const GID_96: u8 = 0x35;

/// What follows the company's prefix.
enum Rest {
    /// A reference, given by the bits and digits that it has with the prefix, and a serial.
    Reference(usize, u32, Serial),
    /// An asset's number, which takes all that is left.
    AssetNumber,
    AssetText,
}

enum Serial {
    None,
    Number,
    Text,
}

/// The scheme that a header stands for, and its length in bits.
fn scheme(header: u8) -> Option<(&'static str, usize, Rest)> {
    use Rest::*;
    Some(match header {
        0x2C => ("gdti", 96, Reference(41, 12, Serial::Number)),
        0x2D => ("gsrn", 96, Reference(58, 17, Serial::None)),
        SGTIN_96 => ("sgtin", 96, Reference(44, 13, Serial::Number)),
        SSCC_96 => ("sscc", 96, Reference(58, 17, Serial::None)),
        0x32 => ("sgln", 96, Reference(41, 12, Serial::Number)),
        0x33 => ("grai", 96, Reference(44, 12, Serial::Number)),
        0x34 => ("giai", 96, AssetNumber),
        0x36 => ("sgtin", 198, Reference(44, 13, Serial::Text)),
        0x37 => ("grai", 170, Reference(44, 12, Serial::Text)),
        0x38 => ("giai", 202, AssetText),
        0x39 => ("sgln", 195, Reference(41, 12, Serial::Text)),
        _ => return None,
    })
}

impl Epc {
    /// The pure identity, such as `urn:epc:id:sgtin:0614141.812345.6789`. Many tags have none.
    pub fn uri(&self) -> Option<String> {
        let header = *self.bytes().first()?;
        if header == GID_96 {
            let mut bits = Bits::after_header(self, 96)?;
            let [manager, class, serial] = [28, 24, 36].map(|count| bits.take(count));
            return Some(format!("urn:epc:id:gid:{manager}.{class}.{serial}"));
        }
        let (name, length, rest) = scheme(header)?;
        let mut bits = Bits::after_header(self, length)?;
        let (_filter, partition) = (bits.take(3), bits.take(3));
        let company_bits = *COMPANY_BITS.get(partition as usize)?;
        let company_digits = 12 - partition as u32;

        let mut uri = format!("urn:epc:id:{name}:");
        bits.padded(company_bits, company_digits, &mut uri)?;
        uri.push('.');
        let serial = match rest {
            Rest::AssetNumber => Serial::Number,
            Rest::AssetText => Serial::Text,
            Rest::Reference(shared_bits, digits, serial) => {
                bits.padded(
                    shared_bits - company_bits,
                    digits - company_digits,
                    &mut uri,
                )?;
                if !matches!(serial, Serial::None) {
                    uri.push('.');
                }
                serial
            }
        };
        match serial {
            Serial::None => {}
            Serial::Number => write!(uri, "{}", bits.take(bits.left())).ok()?,
            Serial::Text => bits.text(&mut uri)?,
        }
        bits.are_spent().then_some(uri)
    }

    /// Of an SGTIN, whose reference begins with the GTIN's first digit.
    pub fn gtin(&self) -> Option<Gtin> {
        let (_, length, _) =
            scheme(*self.bytes().first()?).filter(|(name, ..)| *name == "sgtin")?;
        let mut bits = Bits::after_header(self, length)?;
        let (_filter, partition) = (bits.take(3), bits.take(3) as u32);
        let company_bits = *COMPANY_BITS.get(partition as usize)?;
        let (company, reference) = (bits.take(company_bits), bits.take(44 - company_bits));
        let (shift, twelve_digits) = (10_u64.pow(partition), 10_u64.pow(12));
        let (indicator, rest) = (reference / shift, company * shift + reference % shift);
        (indicator < 10 && rest < twelve_digits)
            .then(|| Gtin::checked(indicator * twelve_digits + rest))
    }

    /// An SGTIN-96 with a prefix of seven digits. Each number is cut to its field.
    pub fn sgtin(filter: u8, company: u32, product: u32, serial: u64) -> Self {
        let rest = u64::from(product % 1_000_000) << 38 | (serial % (1 << 38));
        Self::pack(SGTIN_96, filter, company, rest)
    }

    /// An SSCC-96 with a prefix of seven digits. Each number is cut to its field.
    pub fn sscc(filter: u8, company: u32, serial: u64) -> Self {
        Self::pack(SSCC_96, filter, company, (serial % 10_000_000_000) << 24)
    }

    fn pack(header: u8, filter: u8, company: u32, rest: u64) -> Self {
        const PARTITION: usize = 5;
        let start = u128::from(header) << 6 | u128::from(filter % 8) << 3 | PARTITION as u128;
        let rest_bits = 96 - START_BITS - COMPANY_BITS[PARTITION];
        let bits = start << (96 - START_BITS)
            | u128::from(company % 10_000_000) << rest_bits
            | u128::from(rest);
        Self::from_bytes(&bits.to_be_bytes()[4..]).expect("96 bits are an EPC")
    }
}

struct Bits<'a> {
    bytes: &'a [u8],
    next: usize,
    end: usize,
}

impl<'a> Bits<'a> {
    /// A tag holds whole words of 16 bits, so a code may come with padding.
    fn after_header(epc: &'a Epc, length: usize) -> Option<Self> {
        let held = usize::from(epc.digits()) * 4;
        (length..=length.next_multiple_of(16))
            .contains(&held)
            .then(|| Self {
                bytes: epc.bytes(),
                next: 8,
                end: length,
            })
    }

    fn left(&self) -> usize {
        self.end - self.next
    }

    fn take(&mut self, count: usize) -> u64 {
        let bytes = &self.bytes[self.next / 8..(self.next + count).div_ceil(8)];
        self.next += count;
        let around = bytes
            .iter()
            .fold(0, |number, &byte| number << 8 | u128::from(byte));
        (around >> (self.next.next_multiple_of(8) - self.next) & ((1 << count) - 1)) as u64
    }

    fn bit(&self, place: usize) -> u8 {
        self.bytes[place / 8] >> (7 - place % 8) & 1
    }

    /// Whether all that has not been taken is zero, as the standard asks.
    fn are_spent(&self) -> bool {
        (self.next..self.bytes.len() * 8).all(|place| self.bit(place) == 0)
    }

    fn padded(&mut self, count: usize, digits: u32, uri: &mut String) -> Option<()> {
        let number = Some(self.take(count)).filter(|&number| number < 10_u64.pow(digits))?;
        if digits > 0 {
            write!(uri, "{number:0width$}", width = digits as usize).ok()?;
        }
        Some(())
    }

    /// Characters of seven bits, up to the first zero.
    fn text(&mut self, uri: &mut String) -> Option<()> {
        let before = uri.len();
        while self.left() >= 7 {
            match char::from(self.take(7) as u8) {
                '\0' => break,
                c if "\"%&/<>?".contains(c) => write!(uri, "%{:02X}", c as u8).ok()?,
                c if c.is_ascii_alphanumeric() || "!'()*+,-.:;=_".contains(c) => uri.push(c),
                _ => return None,
            }
        }
        (uri.len() > before).then_some(())
    }
}
