//! One family in the making. Its parameters and its drawing come from the same choices, so that the
//! picture shows what the values say.

use fastrand::Rng;
use model::{
    family::{FamilyType, Parameter},
    kind::Kind,
    units::{self, UnitSystem},
};

use super::{Office, materials::Material};
use crate::drawing::{Colour, Scene};

/// Shared parameters, with made-up GUIDs.
const SHARED: [(&str, &str); 2] = [
    ("Acoustic Rating", "6f1c2a9e-0b47-4d53-9a86-1e5d7c30b4f2"),
    ("Warranty Years", "c83d51b0-7e29-4f6a-b1d4-92a0e6f8c715"),
];

pub struct Design {
    pub office: Office,
    pub scene: Scene,
    pub types: Vec<FamilyType>,
    rng: Rng,
    /// The family's place in the library.
    index: usize,
}

impl Design {
    pub fn new(rng: Rng, office: Office, index: usize) -> Self {
        Self {
            office,
            scene: Scene::default(),
            types: Vec::new(),
            rng,
            index,
        }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    /// The one choice whose turn it is, whatever the seed.
    pub fn in_turn<'a, T>(&self, choices: &'a [T]) -> &'a [T] {
        let turn = self.index % choices.len();
        &choices[turn..=turn]
    }

    /// Makes a type of each of a run of `sizes`, in millimetres, and returns the one to draw. It
    /// comes before any other value is set.
    pub fn sizes<const N: usize>(&mut self, names: [&str; N], sizes: &[[u16; N]]) -> [f32; N] {
        let (skipped, dropped) = (self.pick(&[0, 0, 1]), self.pick(&[0, 0, 1]));
        let sizes = &sizes[skipped..sizes.len() - dropped];
        for size in sizes {
            let parameters: Vec<_> = names
                .iter()
                .zip(size)
                .map(|(name, &mm)| self.length_of(name, mm))
                .collect();
            let texts: Vec<_> = parameters
                .iter()
                .take(2)
                .map(|each| each.value.as_str())
                .collect();
            let suffix = if self.office.units == UnitSystem::Metric {
                " mm"
            } else {
                ""
            };
            self.types.push(FamilyType {
                name: texts.join(" x ") + suffix,
                parameters,
            });
        }
        self.pick(sizes).map(f32::from)
    }

    /// Gives every type the same value.
    pub fn set(&mut self, name: &str, kind: Kind, english: &str) {
        self.add(self.parameter(name, kind, self.office.language.word(english).to_owned()));
    }

    pub fn choose(&mut self, name: &str, kind: Kind, choices: &[&str]) {
        let value = self.pick(choices);
        self.set(name, kind, value);
    }

    pub fn material(&mut self, name: &str, choices: &[Material]) -> Colour {
        let (material, colour) = self.pick(choices);
        self.set(name, Kind::Material, material);
        colour
    }

    pub fn length(&mut self, name: &str, millimetres: &[u16]) -> f32 {
        let millimetres = self.pick(millimetres);
        self.add(self.length_of(name, millimetres));
        f32::from(millimetres)
    }

    /// `choices` are in the kind's metric unit.
    pub fn quantity(&mut self, name: &str, kind: Kind, choices: &[f64]) {
        let value = self.pick(choices);
        let si =
            units::display_unit(&kind, UnitSystem::Metric).map_or(value, |unit| unit.to_si(value));
        let unit =
            units::display_unit(&kind, self.office.units).map(|unit| unit.symbol().to_owned());
        let text = units::format(&kind, si, self.office.units);
        self.add(Parameter {
            unit,
            ..self.parameter(name, kind, text)
        });
    }

    /// Gives each type a model number and a cost near `typical`, rising with its size.
    pub fn price(&mut self, typical: u32, prefix: &str) {
        let (base, range) = (typical * self.rng.u32(70..140) / 100, self.rng.u32(10..100));
        for step in 0..self.types.len() {
            let model = self.parameter(
                "Model",
                Kind::Text,
                format!("{prefix}-{range}{:02}", step + 1),
            );
            let cost = base + base * step as u32 / 9;
            let cost = self.parameter("Cost", Kind::Currency, format!("{cost}.00"));
            self.types[step].parameters.extend([model, cost]);
        }
    }

    fn add(&mut self, parameter: Parameter) {
        for each in &mut self.types {
            each.parameters.push(parameter.clone());
        }
    }

    fn length_of(&self, name: &str, millimetres: u16) -> Parameter {
        let (value, unit) = match self.office.units {
            UnitSystem::Metric => (millimetres.to_string(), Some("mm".to_owned())),
            UnitSystem::Imperial => {
                let steps_per_inch = if millimetres < 150 { 8.0 } else { 1.0 };
                let inches =
                    (f64::from(millimetres) / 25.4 * steps_per_inch).round() / steps_per_inch;
                (
                    units::format(&Kind::Length, inches * 0.0254, UnitSystem::Imperial),
                    None,
                )
            }
        };
        let number = units::parse_typed(&Kind::Length, &value, self.office.units).ok();
        Parameter {
            unit,
            number,
            ..self.parameter(name, Kind::Length, value)
        }
    }

    fn parameter(&self, english: &str, kind: Kind, value: String) -> Parameter {
        Parameter {
            name: self.office.language.word(english).to_owned(),
            kind,
            value,
            guid: SHARED
                .iter()
                .find(|(name, _)| *name == english)
                .map(|(_, guid)| guid.to_string()),
            ..Parameter::default()
        }
    }
}
