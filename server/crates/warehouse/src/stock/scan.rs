//! The census as rows of tables.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray, UInt32Array},
    compute::take,
    datatypes::SchemaRef,
};
use foldhash::HashSet;

use super::{
    Count,
    census::{NOWHERE, Place},
};
use crate::{Error, Link, Linked, history::Sighting, items::Known};

pub struct StockRow {
    pub link: Arc<Link>,
    pub place: Place,
    pub quantity: i64,
}

/// The columns of `items` that the census has by itself, as the values that its numbers stand for.
pub struct Dictionaries<'a> {
    schema: SchemaRef,
    columns: Vec<(StringArray, &'a [u32])>,
}

impl Count {
    /// A link by names could be to any type, so it is never left out.
    pub fn rows(&self, linked: &Linked) -> Vec<u32> {
        let rows = self.linked_rows();
        let Linked::To(ids) = linked else {
            return rows.map(|(row, ..)| row as u32).collect();
        };
        let ids: HashSet<&str> = ids.iter().map(String::as_str).collect();
        let is_wanted = |link: &Arc<Link>| link.type_id.is_empty() || ids.contains(&*link.type_id);
        let wanted: Vec<_> = self.links.iter().map(is_wanted).collect();
        rows.filter(|&(_, link, _)| wanted[link])
            .map(|(row, ..)| row as u32)
            .collect()
    }

    /// One for each link and place that any of `rows` is on hand in, or if `is_summed` for each link.
    pub fn stock(&self, rows: &[u32], is_summed: bool) -> impl Iterator<Item = StockRow> {
        let on_hand = rows.iter().filter_map(|&row| {
            let (link, place) = (self.link_of[row as usize], self.place_of[row as usize]);
            self.places[place as usize].zone.as_ref()?;
            Some(u64::from(link) << 32 | u64::from(if is_summed { NOWHERE } else { place }))
        });
        // Sorted, each link is fetched from memory once, here and by whoever looks up its type.
        let mut pairs = Vec::from_iter(on_hand);
        pairs.sort_unstable();
        let runs = pairs
            .chunk_by(u64::eq)
            .map(|run| (run[0], run.len() as i64));
        Vec::from_iter(runs)
            .into_iter()
            .map(|(pair, quantity)| StockRow {
                link: self.links[(pair >> 32) as usize].clone(),
                place: self.places[pair as u32 as usize].clone(),
                quantity,
            })
    }

    /// Of one of [`Count::rows`]. It is yet to be located.
    pub fn known(&self, row: u32) -> Known {
        let (row, last_seen) = (row as usize, self.last_seen[row as usize]);
        let (epc, listing) = self.tags[row].clone();
        let site = self.places[self.place_of[row] as usize].site.clone();
        let sighting = site.map(|site| Sighting {
            epc: epc.clone(),
            last_seen,
            since: last_seen,
            site,
        });
        let link = self.links[self.link_of[row] as usize].clone();
        Known::new(epc, listing, Some(link), sighting)
    }

    /// `None` if `schema` has a column that takes more than the census.
    pub fn dictionaries(&self, schema: SchemaRef) -> Option<Dictionaries<'_>> {
        let (links, places) = (self.links.iter(), self.places.iter());
        let mut columns = Vec::new();
        for field in schema.fields() {
            columns.push(match field.name().as_str() {
                "type_id" => (
                    StringArray::from_iter_values(links.clone().map(|it| it.key())),
                    &self.link_of[..],
                ),
                "site" => (
                    places.clone().map(|it| it.site.as_deref()).collect(),
                    &self.place_of[..],
                ),
                "zone" => (
                    places.clone().map(|it| it.zone.as_deref()).collect(),
                    &self.place_of[..],
                ),
                _ => return None,
            });
        }
        Some(Dictionaries { schema, columns })
    }
}

impl Dictionaries<'_> {
    pub fn batch(&self, rows: &[u32]) -> Result<RecordBatch, Error> {
        let column = |(values, numbers): &(StringArray, &[u32])| {
            let numbers =
                UInt32Array::from_iter_values(rows.iter().map(|&row| numbers[row as usize]));
            take(values, &numbers, None)
        };
        let columns: Result<Vec<ArrayRef>, _> = self.columns.iter().map(column).collect();
        let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
        let batch =
            |columns| RecordBatch::try_new_with_options(self.schema.clone(), columns, &options);
        columns.and_then(batch).map_err(Error::internal)
    }
}
