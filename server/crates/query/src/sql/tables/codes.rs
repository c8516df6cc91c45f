//! A list of codes, each in as few bytes as its dictionary needs.

use super::lists::{keep, places_where};

pub enum Codes {
    Byte(Vec<u8>),
    Short(Vec<u16>),
    Long(Vec<u32>),
}

/// Gives each width a loop of its own.
macro_rules! each_width {
    ($codes:expr, $list:ident => $work:expr) => {
        match $codes {
            Codes::Byte($list) => $work,
            Codes::Short($list) => $work,
            Codes::Long($list) => $work,
        }
    };
}

impl Codes {
    /// Every code is below `distinct`.
    pub fn new(codes: Vec<u32>, distinct: usize) -> Self {
        match distinct {
            ..=0x100 => Self::Byte(codes.iter().map(|&code| code as u8).collect()),
            0x101..=0x1_0000 => Self::Short(codes.iter().map(|&code| code as u16).collect()),
            _ => Self::Long(codes),
        }
    }

    pub fn bytes(&self) -> usize {
        each_width!(self, list => size_of_val(list.as_slice()))
    }

    pub fn get(&self, place: usize) -> u32 {
        each_width!(self, list => at(list, place))
    }

    pub fn gather(&self, places: &[u32]) -> Vec<u32> {
        each_width!(self, list => places.iter().map(|&place| at(list, place as usize)).collect())
    }

    /// The places whose code is wanted, of which there are at most `most`.
    pub fn places_where(&self, wanted: &[bool], most: usize) -> Vec<u32> {
        each_width!(self, list => places_where(list, wanted, most))
    }

    pub fn keep_wanted(&self, places: &mut Vec<u32>, wanted: &[bool]) {
        each_width!(self, list => keep(places, |place| wanted[at(list, place as usize) as usize]));
    }
}

fn at(list: &[impl Copy + Into<u32>], place: usize) -> u32 {
    list[place].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_highest_code_fits_at_each_width() {
        for (distinct, bytes) in [(256, 1), (257, 2), (65_536, 2), (65_537, 4)] {
            let codes = Codes::new(vec![distinct - 1], distinct as usize);
            assert_eq!((codes.get(0), codes.bytes()), (distinct - 1, bytes));
        }
    }
}
