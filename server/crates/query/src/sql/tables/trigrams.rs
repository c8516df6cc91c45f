//! Finds the few texts of a large dictionary that can contain a phrase.
//!
//! Each three bytes of a text hash to one of a few bitmaps, which has a bit for every text. A text
//! can contain the phrase only if its bit is set in the bitmap of each of the phrase's trigrams.

use datafusion::arrow::array::{Array, StringArray};

/// For each trigram of an average text, which then sets about a seventh of its bits.
const BITMAPS_A_TRIGRAM: usize = 6;
const MAX_BITMAPS: usize = 256;

pub struct Trigrams {
    count: usize,
    /// In each bitmap.
    words: usize,
    bitmaps: Vec<u64>,
}

impl Trigrams {
    pub fn new(texts: &StringArray) -> Self {
        let words = texts.len().div_ceil(64);
        let trigrams = (texts.value_data().len() / texts.len().max(1)).saturating_sub(2);
        let count = (trigrams.max(2) * BITMAPS_A_TRIGRAM).min(MAX_BITMAPS);
        let mut bitmaps = vec![0; words * count];
        for word in 0..words {
            // Gathered here first, since each of these goes to another page of memory.
            let mut column = [0_u64; MAX_BITMAPS];
            for row in word * 64..texts.len().min(word * 64 + 64) {
                each_hash(texts.value(row), |hash| {
                    column[bitmap_of(hash, count)] |= 1 << (row % 64);
                });
            }
            for (bitmap, &bits) in column[..count].iter().enumerate() {
                bitmaps[bitmap * words + word] = bits;
            }
        }
        Self {
            count,
            words,
            bitmaps,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.bitmaps)
    }

    /// The rows, rising, of the texts that may contain one of the phrases, in any letter case.
    pub fn candidates(&self, phrases: &[Phrase]) -> Vec<u32> {
        let mut any = vec![0; self.words];
        for Phrase(hashes) in phrases {
            let mut all = vec![u64::MAX; self.words];
            for &hash in hashes {
                let bitmap = &self.bitmaps[bitmap_of(hash, self.count) * self.words..];
                all.iter_mut()
                    .zip(bitmap)
                    .for_each(|(all, bits)| *all &= bits);
            }
            any.iter_mut().zip(all).for_each(|(any, all)| *any |= all);
        }
        let mut rows = Vec::new();
        for (word, mut bits) in (0..).zip(any) {
            while bits != 0 {
                rows.push(word * 64 + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
        rows
    }
}

/// The hashes of some pieces of text. There is at least one.
#[derive(Debug)]
pub struct Phrase(Vec<u16>);

impl Phrase {
    /// `None` if every piece is too short.
    pub fn new<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut hashes = Vec::new();
        for piece in pieces {
            each_hash(piece, |hash| hashes.push(hash));
        }
        hashes.sort_unstable();
        hashes.dedup();
        (!hashes.is_empty()).then_some(Self(hashes))
    }
}

fn bitmap_of(hash: u16, count: usize) -> usize {
    (usize::from(hash) * count) >> u16::BITS
}

fn each_hash(text: &str, mut visit: impl FnMut(u16)) {
    let folded: String;
    let text = if text.is_ascii() {
        text
    } else {
        folded = text.chars().flat_map(fold).collect();
        &folded
    };
    // Setting this bit makes ASCII lower case.
    for bytes in text.as_bytes().windows(3) {
        let trigram = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]) | 0x20_2020;
        visit((trigram.wrapping_mul(0x9e37_79b1) >> 16) as u16);
    }
}

/// The same for all letters that `ILIKE` or `lower()` takes as one: `ẞ` and `ß`, or `ς` and `σ`.
fn fold(letter: char) -> impl Iterator<Item = char> {
    let upper = letter.to_lowercase().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_folds_as_its_other_cases_do() {
        for letter in '\0'..='\u{1ffff}' {
            let own = || fold(letter);
            assert!(letter.to_lowercase().flat_map(fold).eq(own()), "{letter}");
            assert!(letter.to_uppercase().flat_map(fold).eq(own()), "{letter}");
        }
    }

    #[test]
    fn candidates_are_few_and_include_every_match() {
        let texts = (0..1000).map(|number| format!("Tür, Serie {number}"));
        let trigrams = Trigrams::new(&StringArray::from_iter_values(texts));
        let found = trigrams.candidates(&[Phrase::new(["TÜR", "serie 417"]).unwrap()]);
        assert!(found.contains(&417) && found.len() < 10, "{found:?}");
    }
}
