//! Whether a site can be saved. Each refusal is a message for whoever typed it.

use std::collections::HashSet;

use super::{
    MAX_ANTENNAS, MAX_ID_CHARS, MAX_METRES, MAX_NAME_CHARS, MAX_PERIOD_S, MAX_SITES, MAX_ZONES,
    Site,
};

impl Site {
    pub fn check(&self) -> Result<(), String> {
        check_id("A site's id", &self.id)?;
        if !self.name.is_empty() {
            check_label("A site's name", self.name.trim())?;
        }
        for (what, count, most) in [
            ("zones", self.zones.len(), MAX_ZONES),
            ("antennas", self.antennas.len(), MAX_ANTENNAS),
            ("sites that it ships to", self.ships_to.len(), MAX_SITES),
        ] {
            if count > most {
                return Err(format!(
                    "This site has {count} {what}, and the most is {most}."
                ));
            }
        }
        let mut receivers = self.ships_to.iter();
        receivers.try_for_each(|id| check_id("The id of a site that it ships to", id))?;
        self.check_antennas(&self.check_zones()?)
    }

    fn check_zones(&self) -> Result<HashSet<&str>, String> {
        let mut ids = HashSet::new();
        for zone in &self.zones {
            let id = zone.id.as_str();
            check_label("A zone's id", id)?;
            if !ids.insert(id) {
                return Err(format!("Two zones are called {id}. Rename one."));
            }
            let is_near = |metres: &f64| metres.abs() <= MAX_METRES;
            if ![zone.x, zone.y, zone.w, zone.h].iter().all(is_near) {
                return Err(format!(
                    "The place and size of zone {id} must be within {MAX_METRES} metres."
                ));
            }
            if zone.w < 0.0 || zone.h < 0.0 {
                return Err(format!("Zone {id} has a negative width or height."));
            }
        }
        Ok(ids)
    }

    fn check_antennas(&self, zones: &HashSet<&str>) -> Result<(), String> {
        let mut ports = HashSet::new();
        for antenna in &self.antennas {
            let (reader, port, zone) = (&antenna.reader, antenna.port, &antenna.zone);
            check_label("A reader's name", reader)?;
            let fault = if !ports.insert((reader, port)) {
                "is listed twice. An antenna is aimed at one zone.".to_owned()
            } else if !zones.contains(zone.as_str()) {
                format!("is aimed at \"{zone:.40}\", which is not a zone of this site.")
            } else if !(0.0..=MAX_PERIOD_S).contains(&antenna.period_s) {
                format!("needs a time between scans of 0 to {MAX_PERIOD_S} seconds.")
            } else {
                continue;
            };
            return Err(format!("Port {port} of reader {reader} {fault}"));
        }
        Ok(())
    }
}

/// An id is part of a URL's path. `what` begins the message.
pub fn check_id(what: &str, id: &str) -> Result<(), String> {
    let is_allowed = |character: char| character.is_alphanumeric() || "-_.".contains(character);
    let fits = id.chars().count() <= MAX_ID_CHARS && id.chars().all(is_allowed);
    if fits && id.starts_with(char::is_alphanumeric) {
        return Ok(());
    }
    Err(format!(
        "{what} is 1 to {MAX_ID_CHARS} letters, digits, dashes, dots or underscores, and starts \
         with a letter or a digit. \"{id:.80}\" is not."
    ))
}

/// A name that must match the same name in a file, where spaces around it are dropped.
pub(crate) fn check_label(what: &str, text: &str) -> Result<(), String> {
    if text.trim().is_empty() {
        Err(format!("{what} is empty."))
    } else if text.chars().count() > MAX_NAME_CHARS {
        Err(format!(
            "{what}, \"{text:.40}…\", is longer than {MAX_NAME_CHARS} characters."
        ))
    } else if text.contains(char::is_control) {
        Err(format!("{what}, {text:?}, holds a control character."))
    } else if text.trim() != text {
        Err(format!("{what}, \"{text}\", begins or ends with a space."))
    } else {
        Ok(())
    }
}
