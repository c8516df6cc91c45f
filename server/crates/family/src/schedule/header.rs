//! Finding a schedule's columns, in any of Revit's languages.

use crate::{
    language,
    text::{Row, Rows},
};

/// Room for a title and notes.
const MAX_ROWS_ABOVE: usize = 50;
const DELIMITERS: [char; 5] = ['\t', ',', ';', '|', ' '];
const HEADINGS: [&str; 5] = ["Family and Type", "Family", "Type", "Model", "Count"];

pub struct Header {
    /// In the order of [`HEADINGS`].
    places: [Option<usize>; 5],
    cells: Vec<String>,
}

impl Header {
    /// The header, and the rows below it. A title may be a heading's word, so a row with more wins.
    pub fn find(text: &str) -> Option<(Self, Rows<'_>)> {
        let (mut found, mut best) = (None, (0, 0));
        for delimiter in DELIMITERS {
            // Spaces part cells only in a file that has nothing else to.
            if delimiter == ' ' && found.is_some() {
                break;
            }
            let mut rows = Rows::new(text, 1, delimiter);
            for _ in 0..MAX_ROWS_ABOVE {
                let Some(row) = rows.next() else { break };
                let (mut header, mut below) = (Self::of(&row), rows.clone());
                if header.known() > 0
                    && rows
                        .clone()
                        .next()
                        .is_some_and(|next| header.take_second(&next))
                {
                    below.next();
                }
                let fit = (header.known(), header.cells.len());
                let is_prose = delimiter == ' ' && !text.trim_start().starts_with('"');
                if header.can_name_goods() && fit > best && !is_prose {
                    (best, found) = (fit, Some((header, below)));
                }
            }
        }
        found
    }

    fn of(row: &Row) -> Self {
        let english: Vec<_> = row
            .cells
            .iter()
            .map(|cell| language::heading(cell))
            .collect();
        Self {
            places: HEADINGS.map(|heading| english.iter().position(|it| *it == Some(heading))),
            cells: row.cells.iter().map(|cell| cell.to_string()).collect(),
        }
    }

    /// Columns under a shared heading have their own in a second row, which is blank under the others.
    fn take_second(&mut self, row: &Row) -> bool {
        let is_blank = |&place: &usize| row.cells.get(place).is_none_or(|cell| cell.is_empty());
        let second = Self::of(row);
        let is_second = self.places.iter().flatten().all(is_blank)
            && self.cells.iter().any(String::is_empty)
            && (second.known() > 0 || row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1);
        if is_second {
            for (own, other) in self.places.iter_mut().zip(second.places) {
                *own = own.or(other);
            }
        }
        is_second
    }

    fn known(&self) -> usize {
        self.places.iter().flatten().count()
    }

    fn can_name_goods(&self) -> bool {
        let [both, _, type_name, model, _] = self.places;
        both.or(type_name).or(model).is_some()
    }

    pub fn has_count(&self) -> bool {
        self.places[4].is_some()
    }

    pub fn count<'a>(&self, row: &'a Row) -> &'a str {
        self.cell(4, row)
    }

    /// The family, the type and the model number. A family's name cannot have a colon.
    pub fn names<'a>(&self, row: &'a Row) -> [&'a str; 3] {
        let [both, family, type_name, model] = [0, 1, 2, 3].map(|column| self.cell(column, row));
        match both.split_once([':', '：']) {
            Some((family, type_name)) => [family.trim(), type_name.trim(), ""],
            None if !type_name.is_empty() => [family, type_name, ""],
            None => [family, "", model],
        }
    }

    pub fn names_goods(&self, row: &Row) -> bool {
        let [_, type_name, model] = self.names(row);
        !type_name.is_empty() || !model.is_empty()
    }

    /// After its first cell, as in a row of totals.
    pub fn has_only_numbers(&self, row: &Row) -> bool {
        let is_number = |text: &str| text.chars().take(2).any(|c| c.is_ascii_digit());
        row.cells[1..]
            .iter()
            .all(|cell| cell.is_empty() || is_number(cell))
    }

    pub fn is_repeated_by(&self, row: &Row) -> bool {
        row.cells == self.cells
    }

    fn cell<'a>(&self, column: usize, row: &'a Row) -> &'a str {
        let cell = self.places[column].and_then(|place| row.cells.get(place));
        cell.map_or("", |cell| cell)
    }
}
