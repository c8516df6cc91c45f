//! A CSV file of reads that is too large to hold, and may be of several sites.

use model::receipt::Receipt;
use track::Reads;

use super::{Batch, COLUMNS, SCHEMA, Sighting, TIME_COLUMN};
use crate::formats::{FormatError, table::Header, tally::Tally, time};

pub struct Recording<'a> {
    sites: &'a [&'a str],
    /// With the number of the next line. None before the first piece.
    header: Option<(Header<COLUMNS>, usize)>,
    tally: Tally,
}

impl<'a> Recording<'a> {
    pub fn new(sites: &'a [&'a str]) -> Self {
        Self {
            sites,
            header: None,
            tally: Tally::unbounded(),
        }
    }

    /// Takes the file's next whole lines, and gives each site's reads. The header is in the first.
    pub fn read(&mut self, lines: &str) -> Result<Vec<Reads>, FormatError> {
        let (header, mut rows) = match self.header.take() {
            Some((header, number)) => {
                let rows = header.rows(lines, number);
                (header, rows)
            }
            None => Header::find(lines, &SCHEMA)?,
        };
        header
            .place(TIME_COLUMN)
            .ok_or(FormatError::NoColumn("time"))?;
        let offset = header.offset(TIME_COLUMN);
        let mut batches: Vec<_> = self
            .sites
            .iter()
            .map(|_| Batch::new(String::new(), None))
            .collect();
        header.read(&mut rows, &mut self.tally, |cells| {
            let (site, sighting) =
                Sighting::from_cells(cells, self.sites, |text| time::parse(text, offset))?;
            batches[site].add(sighting)
        })?;
        self.header = Some((header, rows.line()));
        Ok(batches
            .into_iter()
            .map(|batch| batch.finish(&mut self.tally).reads)
            .collect())
    }

    pub fn into_receipt(self) -> Receipt {
        self.tally.into_receipt()
    }
}
