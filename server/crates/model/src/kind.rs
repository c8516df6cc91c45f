//! What sort of thing a parameter holds.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

macro_rules! kinds {
    (words { $($word:ident $word_name:literal,)* } numbers { $($number:ident $number_name:literal,)* }) => {
        /// A parameter's kind. On the wire and in SQL it is its lower-case English name.
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            #[default]
            $($word,)*
            $($number,)*
            /// A kind that we have no English name for, as saved but in lower case.
            Other(Box<str>),
        }

        impl Kind {
            /// The inverse of [`Kind::as_str`].
            pub fn named(name: &str) -> Self {
                match name {
                    $($word_name => Self::$word,)*
                    $($number_name => Self::$number,)*
                    other => Self::Other(other.into()),
                }
            }

            pub fn as_str(&self) -> &str {
                match self {
                    $(Self::$word => $word_name,)*
                    $(Self::$number => $number_name,)*
                    Self::Other(name) => name,
                }
            }

            /// Whether values of this kind have a number in SI units.
            pub fn is_numeric(&self) -> bool {
                matches!(self, $(Self::$number)|*)
            }
        }
    };
}

kinds! {
    words {
        Text "text",
        Material "material",
        Url "url",
        Image "image",
        FamilyType "family type",
    }
    numbers {
        Number "number",
        Integer "integer",
        Boolean "boolean",
        Length "length",
        Area "area",
        Volume "volume",
        Angle "angle",
        Currency "currency",
        Mass "mass",
        Force "force",
        Pressure "pressure",
        Velocity "velocity",
        Flow "flow",
        AirFlow "air flow",
        FixtureUnits "fixture units",
        Temperature "temperature",
        ThermalResistance "thermal resistance",
        HeatTransfer "coefficient of heat transfer",
        ElectricalPotential "electrical potential",
        Current "current",
        Power "power",
        Wattage "wattage",
        ApparentPower "apparent power",
        Frequency "frequency",
        NumberOfPoles "number of poles",
        LuminousFlux "luminous flux",
        Illuminance "illuminance",
        Efficacy "efficacy",
        ColorTemperature "color temperature",
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

#[cfg(feature = "openapi")]
impl utoipa::PartialSchema for Kind {
    fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
        String::schema()
    }
}

#[cfg(feature = "openapi")]
impl utoipa::ToSchema for Kind {}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Kind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Name;

        impl de::Visitor<'_> for Name {
            type Value = Kind;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("the name of a kind")
            }

            fn visit_str<E>(self, name: &str) -> Result<Kind, E> {
                Ok(Kind::named(name))
            }
        }

        deserializer.deserialize_str(Name)
    }
}
