//! Shared parameter files. Each line is a record, whose first cell is its kind. A line that starts
//! with a star names the columns of one kind, and those differ between Revit's releases.

mod write;

use std::borrow::Cow;

use foldhash::HashMap;
use model::{
    receipt::Receipt,
    shared::{SharedFile, SharedGroup, SharedParameter},
};

pub use self::write::{merge, write};
use crate::{
    language,
    path::printable,
    report::Report,
    text::{self, Rows, quoted, split_line},
};

const MAX_BYTES: usize = 20_000_000;
const MAX_PARAMETERS: u64 = 50_000;
const MAX_GROUPS: usize = 1_000;
const MAX_CELL_CHARS: usize = 2_000;

const GROUP_COLUMNS: [&str; 2] = ["ID", "NAME"];
const COLUMNS: [&str; 9] = [
    "GUID",
    "NAME",
    "DATATYPE",
    "DATACATEGORY",
    "GROUP",
    "VISIBLE",
    "DESCRIPTION",
    "USERMODIFIABLE",
    "HIDEWHENNOVALUE",
];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SharedError {
    #[error("This is {0}, not a shared parameter file.")]
    Binary(&'static str),
    #[error("No line begins with *PARAM, so this is not a shared parameter file.")]
    NoHeader,
    #[error("The *{0} header has no column {1}.")]
    NoColumn(&'static str, &'static str),
    #[error(
        "A shared parameter file has at most {} MB, {MAX_PARAMETERS} parameters and {MAX_GROUPS} groups.",
        MAX_BYTES / 1_000_000
    )]
    TooLarge,
}

type Record<'a> = (usize, Vec<Cow<'a, str>>);

/// A line that cannot be read is left out. One that repeats a GUID or a name is kept, with a warning.
pub fn read(bytes: &[u8]) -> Result<(SharedFile, Receipt), SharedError> {
    if bytes.len() > MAX_BYTES {
        return Err(SharedError::TooLarge);
    }
    if let Some(format) = text::binary_format(bytes) {
        return Err(SharedError::Binary(format));
    }
    let (text, mut reader) = (text::decode(bytes), Reader::default());
    let (mut groups, mut parameters) = (Columns::usual(), Columns::usual());
    for (line, cells) in records(&text)? {
        match cells[0].to_uppercase().as_str() {
            "*GROUP" => groups = Columns::named(&cells, GROUP_COLUMNS, "GROUP", 2)?,
            "*PARAM" => parameters = Columns::named(&cells, COLUMNS, "PARAM", 3)?,
            "GROUP" => reader.group(line, groups.of(&cells)),
            "PARAM" => {
                let outcome = reader.parameter(line, parameters.of(&cells));
                reader.report.count(line, outcome);
            }
            "META" | "*META" => {}
            note if note.starts_with('#') || reader.file.groups.is_empty() => {}
            _ => {
                let fault = format!(
                    "{} is not a kind of line that Revit writes.",
                    quoted(&cells[0])
                );
                reader.report.count(line, Err(fault));
            }
        }
        if reader.report.lines() > MAX_PARAMETERS || reader.file.groups.len() > MAX_GROUPS {
            return Err(SharedError::TooLarge);
        }
    }
    Ok((reader.file, reader.report.0))
}

/// Revit separates by tabs and takes quotes as text. A spreadsheet may have saved it otherwise.
fn records(text: &str) -> Result<Box<dyn Iterator<Item = Record<'_>> + '_>, SharedError> {
    let after_mark = |line: &'_ str| {
        let (mark, rest) = line
            .trim_start_matches([' ', '"'])
            .split_at_checked("*PARAM".len())?;
        let next = rest.trim_start_matches([' ', '"']).chars().next()?;
        (mark.eq_ignore_ascii_case("*PARAM") && next.is_ascii()).then(|| (next, line.contains('"')))
    };
    match lines(text)
        .find_map(after_mark)
        .ok_or(SharedError::NoHeader)?
    {
        ('\t', false) => {
            let cells = |line| {
                str::split(line, '\t')
                    .take(100)
                    .map(|cell| cell.trim().into())
            };
            let filled = (1..)
                .zip(lines(text))
                .filter(|(_, line)| !line.trim().is_empty());
            Ok(Box::new(filled.map(move |(number, line)| {
                (number, cells(line).collect())
            })))
        }
        (delimiter, _) => Ok(Box::new(
            Rows::new(text, 1, delimiter).map(|row| (row.line, row.cells)),
        )),
    }
}

fn lines(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, rest) = split_line(Some(rest).filter(|rest| !rest.is_empty())?);
        Some(line)
    })
}

/// Where each column is among a line's cells.
struct Columns<const N: usize>([Option<usize>; N]);

impl<const N: usize> Columns<N> {
    fn usual() -> Self {
        Self(std::array::from_fn(|column| Some(column + 1)))
    }

    /// The first `required` must be there.
    fn named(
        header: &[Cow<str>],
        names: [&'static str; N],
        kind: &'static str,
        required: usize,
    ) -> Result<Self, SharedError> {
        let key = |cell: &Cow<str>| cell.replace([' ', '_', '-'], "").to_uppercase();
        let places = names.map(|name| header.iter().position(|cell| key(cell) == name));
        match places[..required].iter().position(Option::is_none) {
            Some(missing) => Err(SharedError::NoColumn(kind, names[missing])),
            None => Ok(Self(places)),
        }
    }

    fn of(&self, cells: &[Cow<str>]) -> [String; N] {
        (self.0)
            .map(|place| Some(printable(cells.get(place?)?).trim().to_owned()))
            .map(Option::unwrap_or_default)
    }
}

#[derive(Default)]
struct Reader {
    file: SharedFile,
    report: Report,
    /// The line that first had each.
    guids: HashMap<String, usize>,
    names: HashMap<String, usize>,
}

impl Reader {
    fn group(&mut self, line: usize, [id, name]: [String; 2]) {
        let (Ok(id), 1..=MAX_CELL_CHARS) = (id.parse(), name.chars().count()) else {
            let fault = "A group needs a whole number for its id, and a name.".to_owned();
            return self.report.count(line, Err(fault));
        };
        if !self.file.group_name(id).is_empty() {
            let first = quoted(self.file.group_name(id));
            let doubt =
                format!("Group {id} is already {first}, so its parameters are listed there.");
            self.report.warn(line, doubt);
        }
        self.file.groups.push(SharedGroup { id, name });
    }

    fn parameter(&mut self, line: usize, cells: [String; 9]) -> Result<(), String> {
        if let Some(long) = cells
            .iter()
            .find(|cell| cell.chars().count() > MAX_CELL_CHARS)
        {
            return Err(format!(
                "{} is longer than {MAX_CELL_CHARS} characters.",
                quoted(long)
            ));
        }
        let [
            guid,
            name,
            data_type,
            data_category,
            group,
            visible,
            description,
            modifiable,
            hide,
        ] = cells;
        let guid = parse_guid(&guid).ok_or_else(|| format!("{} is not a GUID.", quoted(&guid)))?;
        if name.is_empty() || data_type.is_empty() {
            return Err(format!(
                "The parameter {guid} needs a name and a data type."
            ));
        }
        let known = group
            .parse()
            .ok()
            .filter(|&id| !self.file.group_name(id).is_empty());
        let parameter = SharedParameter {
            group: known.ok_or_else(|| {
                format!(
                    "{} is in group {}, which no GROUP line above defines.",
                    quoted(&name),
                    quoted(&group)
                )
            })?,
            visible: flag("VISIBLE", &visible, true)?,
            user_modifiable: flag("USERMODIFIABLE", &modifiable, true)?,
            hide_when_no_value: flag("HIDEWHENNOVALUE", &hide, false)?,
            // Newer releases also write ids with dots, whose letter case counts.
            data_type: if data_type.contains('.') {
                data_type
            } else {
                data_type.to_uppercase()
            },
            guid,
            name,
            data_category,
            description,
        };
        let keys = [
            ("GUID", &parameter.guid, &mut self.guids),
            ("name", &parameter.name, &mut self.names),
        ];
        for (what, key, firsts) in keys {
            let first = *firsts.entry(key.clone()).or_insert(line);
            if first != line {
                let name = quoted(&parameter.name);
                self.report
                    .warn(line, format!("{name} has the same {what} as line {first}."));
            }
        }
        self.file.parameters.push(parameter);
        Ok(())
    }
}

fn parse_guid(text: &str) -> Option<String> {
    let guid = text.trim_matches(['{', '}']).to_ascii_lowercase();
    let is_hex = guid.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    (is_hex && guid.split('-').map(str::len).eq([8, 4, 4, 4, 12])).then_some(guid)
}

fn flag(column: &str, text: &str, default: bool) -> Result<bool, String> {
    match language::boolean(text)
        .unwrap_or(text)
        .to_lowercase()
        .as_str()
    {
        "" => Ok(default),
        "1" | "yes" | "true" => Ok(true),
        "0" | "no" | "false" => Ok(false),
        _ => Err(format!(
            "{column} is {}, where it takes 1 or 0.",
            quoted(text)
        )),
    }
}
