//! Places sites in columns, so that goods flow from left to right.

use std::{collections::VecDeque, mem};

/// The column and the row of each of `count` sites. A link is two sites' places among them.
///
/// A site comes after all its suppliers, and in the order of those, so that the links of a tree do
/// not cross. One with no supplier stands just before its customers. A ring opens at its first site.
pub fn place(count: usize, links: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut customers, mut awaited) = (vec![Vec::new(); count], vec![0; count]);
    for &(from, to) in links {
        customers[from].push(to);
        awaited[to] += 1;
    }
    let sources: Vec<_> = (0..count).filter(|&site| awaited[site] == 0).collect();
    let (mut ready, mut rest) = (VecDeque::from(sources.clone()), 0..count);
    let (mut columns, mut is_placed, mut order) = (vec![0; count], vec![false; count], Vec::new());
    while let Some(site) = ready.pop_front().or_else(|| rest.next()) {
        if mem::replace(&mut is_placed[site], true) {
            continue;
        }
        order.push(site);
        for &to in customers[site].iter().filter(|&&to| !is_placed[to]) {
            columns[to] = columns[to].max(columns[site] + 1);
            awaited[to] -= 1;
            ready.extend((awaited[to] == 0).then_some(to));
        }
    }
    for site in sources {
        let nearest = customers[site].iter().map(|&to| columns[to]).min();
        columns[site] = nearest.map_or(0, |column| column - 1);
    }
    let (mut rows, mut heights) = (vec![0; count], vec![0; count]);
    for site in order {
        rows[site] = heights[columns[site]];
        heights[columns[site]] += 1;
    }
    columns.into_iter().zip(rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_keeps_its_branches_apart() {
        let places = place(5, &[(4, 0), (4, 1), (1, 2), (0, 3)]);
        assert_eq!(places, [(1, 0), (1, 1), (2, 1), (2, 0), (0, 0)]);
    }

    #[test]
    fn a_short_way_and_a_long_one_end_in_one_column() {
        let places = place(4, &[(0, 2), (1, 2), (3, 1)]);
        assert_eq!(places, [(1, 0), (1, 1), (2, 0), (0, 0)]);
    }

    #[test]
    fn a_ring_and_a_lone_site_get_places() {
        assert_eq!(place(3, &[(0, 1), (1, 0)]), [(0, 1), (1, 0), (0, 0)]);
    }
}
