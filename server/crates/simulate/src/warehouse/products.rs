//! What the warehouse stocks.

use std::ops::Range;

use fastrand::Rng;

use super::floor::{AISLES, AreaId, CHILLER, FREEZERS};

/// The prefix that GS1 uses in its examples.
pub const COMPANY: u32 = 614_141;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Dry,
    Chilled,
    Frozen,
    Chemical,
    Valuable,
}

impl Class {
    pub fn of_items(self) -> &'static str {
        match self {
            Self::Dry => "dry",
            Self::Chilled => "chilled",
            Self::Frozen => "frozen",
            Self::Chemical => "chemical",
            Self::Valuable => "valuable",
        }
    }

    pub fn of_cases(self) -> &'static str {
        match self {
            Self::Dry | Self::Chemical => "carton",
            Self::Chilled => "crate",
            Self::Frozen => "insulated",
            Self::Valuable => "sealed",
        }
    }

    pub fn shelves(self) -> Range<AreaId> {
        match self {
            Self::Frozen => FREEZERS,
            Self::Chilled => CHILLER..CHILLER + 1,
            _ => AISLES,
        }
    }
}

pub struct Product {
    /// Its part of a GTIN.
    pub reference: u32,
    pub class: Class,
    pub name: &'static str,
    pub case_name: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trade {
    Groceries,
    /// Goods of the kinds that the generated library has families for.
    Building,
}

pub fn any(trade: Trade, rng: &mut Rng) -> &'static Product {
    let products = match trade {
        Trade::Groceries => GROCERIES,
        Trade::Building => BUILDING,
    };
    &products[rng.usize(..products.len())]
}

macro_rules! products {
    ($($reference:literal $class:ident $name:literal,)*) => {
        &[$(Product {
            reference: $reference,
            class: Class::$class,
            name: $name,
            case_name: concat!($name, " (case)"),
        }),*]
    };
}

const BUILDING: &[Product] = products![
    60_101 Dry "90-minute fire door",
    60_102 Dry "60-minute fire door",
    60_103 Dry "30-minute fire door",
    60_201 Dry "Casement window",
    60_301 Dry "Pendant light",
    60_401 Dry "Wash basin",
    60_501 Dry "Radiator",
];

const GROCERIES: &[Product] = products![
    10_101 Dry "Basmati rice 5 kg",
    10_102 Dry "Spaghetti 1 kg",
    10_103 Dry "Olive oil 1 l",
    10_104 Dry "Coffee beans 1 kg",
    10_105 Dry "Green tea 250 g",
    10_106 Dry "Chopped tomatoes 2.5 kg",
    10_107 Dry "Rolled oats 2 kg",
    10_108 Dry "Soy sauce 1 l",
    10_109 Dry "Dark chocolate 500 g",
    10_110 Dry "Bread flour 5 kg",
    20_101 Chilled "Greek yoghurt 1 kg",
    20_102 Chilled "Mature cheddar 2 kg",
    30_101 Frozen "Salmon fillets 1 kg",
    30_102 Frozen "Garden peas 2.5 kg",
    30_103 Frozen "Vanilla ice cream 2 l",
    30_104 Frozen "Pork dumplings 1 kg",
    40_101 Chemical "Bleach 2 l",
    40_102 Chemical "Oven cleaner 750 ml",
    50_101 Valuable "Saffron 50 g",
    50_102 Valuable "Single malt whisky 70 cl",
];
