//! The values that several formats have.

use family::text::{clean_name, quoted};
use model::{
    epc::Epc,
    kind::Kind,
    units::{self, Notation},
};

use super::tally::Fault;

/// Of a reader, zone, metric or class.
pub const MAX_NAME_CHARS: usize = 200;

/// Of a product, family or type.
pub const MAX_TEXT_CHARS: usize = 500;

pub fn epc(text: &str) -> Result<Epc, Fault> {
    // Exports write ="3074…" to keep a spreadsheet from making a number of it.
    let unwrapped = |_| text.trim_matches(['=', '"', '\'']).parse();
    text.parse().or_else(unwrapped).map_err(|error| match text {
        "" => "It has no EPC.".to_owned(),
        _ if text.contains(['E', 'e']) && text.replace(',', ".").parse::<f64>().is_ok() => format!(
            "The EPC {} was rounded by a spreadsheet. Format its column as text, and fill it again.",
            quoted(text)
        ),
        _ => format!("{} {error}.", quoted(text)),
    })
}

pub fn number(what: &str, text: &str, notation: Notation) -> Result<f64, Fault> {
    units::parse(&Kind::Number, text, None, notation)
        .map_err(|error| format!("The {what} {} {error}.", quoted(text)))
}

pub fn text(what: &str, text: &str, max_chars: usize) -> Result<String, Fault> {
    if text.len() > max_chars && text.chars().nth(max_chars).is_some() {
        Err(format!(
            "The {what} {} is longer than the limit of {max_chars} characters.",
            quoted(text)
        ))
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        Err(format!(
            "The {what} {} has letters that could not be read. Save the file as UTF-8.",
            quoted(text)
        ))
    } else {
        Ok(clean_name(text))
    }
}

/// The place in `sites` of a row's site, which it may leave out if there is only one.
pub fn site(text: &str, sites: &[&str]) -> Result<usize, Fault> {
    let in_any_case = || {
        sites
            .iter()
            .position(|site| site.eq_ignore_ascii_case(text))
    };
    match (
        sites
            .iter()
            .position(|site| *site == text)
            .or_else(in_any_case),
        sites,
    ) {
        (Some(place), _) => Ok(place),
        (None, [_]) if text.is_empty() => Ok(0),
        (None, _) if text.is_empty() => Err("It does not say which site it is for.".to_owned()),
        (None, [site]) => Err(format!(
            "It is for the site {}, not {}.",
            quoted(text),
            quoted(site)
        )),
        (None, _) => Err(format!(
            "It is for the site {}, which is not listed.",
            quoted(text)
        )),
    }
}
