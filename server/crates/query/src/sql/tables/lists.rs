//! The inner loops of a scan, on lists of row numbers and codes.

/// `Vec::retain` without a branch, which the processor would often guess wrong.
pub fn keep(rows: &mut Vec<u32>, wanted: impl Fn(u32) -> bool) {
    let (all, mut kept) = (rows.as_mut_slice(), 0);
    for at in 0..all.len() {
        let row = all[at];
        all[kept] = row;
        kept += usize::from(wanted(row));
    }
    rows.truncate(kept);
}

/// The places in `codes` whose code is wanted, of which there are at most `most`.
pub fn places_where(codes: &[impl Copy + Into<u32>], wanted: &[bool], most: usize) -> Vec<u32> {
    let (mut places, mut kept) = (vec![0; most + 1], 0);
    for (place, &code) in (0..).zip(codes) {
        places[kept] = place;
        kept += usize::from(wanted[Into::<u32>::into(code) as usize]);
    }
    places.truncate(kept);
    places
}

/// For each number below `size`, whether it is listed.
pub fn mask(size: usize, listed: &[u32]) -> Vec<bool> {
    let mut mask = vec![false; size];
    listed.iter().for_each(|&it| mask[it as usize] = true);
    mask
}

pub fn gather(all: &[u32], places: &[u32]) -> Vec<u32> {
    places.iter().map(|&place| all[place as usize]).collect()
}
