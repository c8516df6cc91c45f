//! An Excel workbook. The libraries that write one give no byte before its last row, so this writes
//! the few parts that it needs itself.

use std::{error::Error, fmt::Write as _, io::Write};

use chrono::{DateTime, NaiveDate, NaiveTime};
use datafusion::arrow::array::RecordBatch;
use model::sql::inert;
use serde_json::Value;
use zip::{
    ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use super::{Encoder, Outbox, Written};
use crate::sql::answer::{rows, type_name};

/// Excel's limits. More rows go on to another sheet.
const SHEET_ROWS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_CELL_CHARS: usize = 32_767;
const MAX_EXACT_INTEGER: f64 = 1e15;

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const MEDIA: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/// Places in the `cellXfs` of `STYLES`.
#[derive(Clone, Copy)]
enum Style {
    Plain,
    Heading,
    /// Stays text even when the cell is edited.
    Quoted,
    Day,
    Time,
}

const STYLES: &str = concat!(
    r#"<numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/>"#,
    r#"<numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/></numFmts>"#,
    r#"<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>"#,
    r#"<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>"#,
    r#"<fills count="2"><fill><patternFill patternType="none"/></fill>"#,
    r#"<fill><patternFill patternType="gray125"/></fill></fills>"#,
    r#"<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>"#,
    r#"<cellXfs count="5"><xf/><xf fontId="1" applyFont="1" quotePrefix="1"/><xf quotePrefix="1"/>"#,
    r#"<xf numFmtId="164" applyNumberFormat="1"/><xf numFmtId="165" applyNumberFormat="1"/></cellXfs>"#,
    r#"<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#,
);

pub struct Workbook {
    zip: ZipWriter<StreamWriter<Outbox>>,
    headings: Vec<String>,
    sheets: usize,
    rows_in_sheet: usize,
    /// Of the open sheet, and not yet compressed.
    xml: String,
}

impl Workbook {
    pub fn new(headings: Vec<String>, out: Outbox) -> Result<Self, Box<dyn Error + Send + Sync>> {
        if headings.len() > MAX_COLUMNS {
            return Err(format!("a sheet holds {MAX_COLUMNS} columns").into());
        }
        let mut workbook = Self {
            zip: ZipWriter::new_stream(out),
            headings,
            sheets: 0,
            rows_in_sheet: 0,
            xml: String::new(),
        };
        workbook.open_sheet()?;
        Ok(workbook)
    }

    fn open_sheet(&mut self) -> Written {
        (self.sheets, self.rows_in_sheet) = (self.sheets + 1, 1);
        let start = format!(
            r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main"><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols><col min="1" max="{}" width="22" customWidth="1"/></cols><sheetData><row>"#,
            self.headings.len()
        );
        self.part(&format!("xl/worksheets/sheet{}.xml", self.sheets), &start)?;
        for heading in &self.headings {
            text_cell(&mut self.xml, heading, Style::Heading)?;
        }
        self.xml += "</row>";
        Ok(())
    }

    fn close_sheet(&mut self) -> Written {
        self.xml += "</sheetData></worksheet>";
        self.compress()
    }

    fn compress(&mut self) -> Written {
        self.zip.write_all(self.xml.as_bytes())?;
        self.xml.clear();
        Ok(())
    }

    fn part(&mut self, path: &str, content: &str) -> Written {
        self.zip.start_file(path, SimpleFileOptions::default())?;
        Ok(write!(self.zip, "{XML}{content}")?)
    }

    /// Each is a kind of part, and its path. The first is `rId1`.
    fn relationships(&mut self, path: &str, targets: &[(&str, String)]) -> Written {
        let mut xml = format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">"#);
        for (id, (kind, target)) in (1..).zip(targets) {
            write!(
                xml,
                r#"<Relationship Id="rId{id}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
            )?;
        }
        self.part(path, &(xml + "</Relationships>"))
    }
}

impl Encoder for Workbook {
    fn write(&mut self, batch: &RecordBatch) -> Written {
        let types = batch.columns().iter();
        let types: Vec<_> = types.map(|column| type_name(column.data_type())).collect();
        for row in rows(batch)? {
            if self.rows_in_sheet == SHEET_ROWS {
                self.close_sheet()?;
                self.open_sheet()?;
            }
            self.rows_in_sheet += 1;
            self.xml += "<row>";
            for (value, type_name) in row.iter().zip(&types) {
                cell(&mut self.xml, value, type_name)?;
            }
            self.xml += "</row>";
        }
        self.compress()
    }

    fn finish(mut self: Box<Self>) -> Written {
        self.close_sheet()?;
        let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
        let mut sheets = String::new();
        let mut parts = Vec::new();
        for number in 1..=self.sheets {
            write!(
                sheets,
                r#"<sheet name="Sheet{number}" sheetId="{number}" r:id="rId{number}"/>"#
            )?;
            parts.push(("worksheet", format!("worksheets/sheet{number}.xml")));
        }
        parts.push(("styles", "styles.xml".to_owned()));
        let mut types = format!(
            r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/xl/workbook.xml" ContentType="{MEDIA}.sheet.main+xml"/>"#
        );
        for (kind, path) in &parts {
            write!(
                types,
                r#"<Override PartName="/xl/{path}" ContentType="{MEDIA}.{kind}+xml"/>"#
            )?;
        }
        let workbook = format!(
            r#"<workbook {main} xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><bookViews><workbookView/></bookViews><sheets>{sheets}</sheets></workbook>"#
        );
        let styles = format!("<styleSheet {main}>{STYLES}</styleSheet>");
        let root = [("officeDocument", "xl/workbook.xml".to_owned())];
        self.part("xl/styles.xml", &styles)?;
        self.part("xl/workbook.xml", &workbook)?;
        self.relationships("xl/_rels/workbook.xml.rels", &parts)?;
        self.relationships("_rels/.rels", &root)?;
        self.part("[Content_Types].xml", &(types + "</Types>"))?;
        self.zip.finish()?;
        Ok(())
    }
}

fn cell(xml: &mut String, value: &Value, type_name: &str) -> Written {
    let is_exact = |number: f64| type_name != "integer" || number.abs() < MAX_EXACT_INTEGER;
    match value {
        Value::Null => *xml += "<c/>",
        Value::Bool(yes) => write!(xml, r#"<c t="b"><v>{}</v></c>"#, u8::from(*yes))?,
        Value::Number(number) if number.as_f64().is_some_and(is_exact) => {
            write!(xml, "<c><v>{number}</v></c>")?;
        }
        Value::String(text) => match serial_day(text, type_name) {
            Some((day, style)) => write!(xml, r#"<c s="{}"><v>{day}</v></c>"#, style as u8)?,
            None if inert(text) == *text => text_cell(xml, text, Style::Plain)?,
            None => text_cell(xml, text, Style::Quoted)?,
        },
        other => text_cell(xml, &other.to_string(), Style::Quoted)?,
    }
    Ok(())
}

/// Days since 30 December 1899, in UTC. Excel counts wrongly before March 1900, and not past 9999.
fn serial_day(text: &str, type_name: &str) -> Option<(f64, Style)> {
    const UNIX_EPOCH: f64 = 25_569.0;
    let (time, style) = match type_name {
        "timestamp" => (
            DateTime::parse_from_rfc3339(text).ok()?.to_utc(),
            Style::Time,
        ),
        "date" => {
            let day: NaiveDate = text.parse().ok()?;
            (day.and_time(NaiveTime::MIN).and_utc(), Style::Day)
        }
        _ => return None,
    };
    let day = UNIX_EPOCH + time.timestamp_millis() as f64 / 86_400_000.0;
    (61.0..2_958_466.0).contains(&day).then_some((day, style))
}

/// What XML cannot hold is written as `_x0001_`, and so is an underscore that would read as that.
fn text_cell(xml: &mut String, text: &str, style: Style) -> Written {
    if text.len() > MAX_CELL_CHARS && text.encode_utf16().count() > MAX_CELL_CHARS {
        let cause =
            format!("a cell holds {MAX_CELL_CHARS} characters, and \"{text:.30}…\" has more");
        return Err(cause.into());
    }
    let style = style as u8;
    write!(
        xml,
        r#"<c s="{style}" t="inlineStr"><is><t xml:space="preserve">"#
    )?;
    for (place, letter) in text.char_indices() {
        match letter {
            '&' => *xml += "&amp;",
            '<' => *xml += "&lt;",
            '>' => *xml += "&gt;",
            '\r' => *xml += "&#13;",
            '\t' | '\n' => xml.push(letter),
            '_' if starts_escape(&text.as_bytes()[place..]) => *xml += "_x005F_",
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => write!(xml, "_x{:04X}_", u32::from(letter))?,
            _ => xml.push(letter),
        }
    }
    *xml += "</t></is></c>";
    Ok(())
}

/// Its closing underscore may be the start of the next character's own escape.
fn starts_escape(text: &[u8]) -> bool {
    let rest = text.strip_prefix(b"_x").and_then(|rest| rest.get(..5));
    matches!(rest, Some([digits @ .., b'_' | 0..b' ']) if digits.iter().all(u8::is_ascii_hexdigit))
}
