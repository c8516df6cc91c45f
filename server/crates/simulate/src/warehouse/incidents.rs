//! The warehouse's rules, and a mishap that breaks each. A mishap concerns one tag or reader, and is
//! put right after some minutes.

use model::rule::{Rule, RuleKind};

use super::{
    Clock, Plan, Second,
    floor::{self, AREAS, CHILLER, QUARANTINE},
    hall::Hall,
    products::Class,
};

/// After this long, the first comes round again.
pub const ROUND_OF_INCIDENTS_S: u32 = EVERY_S as u32 * IN_TURN.len() as u32;

const EVERY_S: Clock = 90;
const LASTING_S: Clock = 300;
const QUARANTINE_LIMIT_S: Clock = 420;

#[derive(Clone, Copy)]
enum Incident {
    ChemicalInChiller,
    FrozenLeftOut,
    SealedCaseMislaid,
    ReaderDown,
    SealBroken,
    ForgottenInQuarantine,
}

const IN_TURN: [Incident; 6] = [
    Incident::ChemicalInChiller,
    Incident::FrozenLeftOut,
    Incident::SealedCaseMislaid,
    Incident::ReaderDown,
    Incident::SealBroken,
    Incident::ForgottenInQuarantine,
];

/// Those that name a zone name the first hall's.
pub fn rules(plan: &Plan) -> Vec<Rule> {
    let scans = |count| f64::from(count * plan.shelf_period_s);
    IN_TURN
        .map(|incident| {
            let (id, name, class, kind) = match incident {
                Incident::ChemicalInChiller => (
                    "chemical-in-chiller",
                    "Chemical in the food chiller",
                    Some(Class::Chemical.of_items()),
                    RuleKind::Forbidden {
                        zone: floor::zone_name(0, CHILLER),
                        for_s: scans(2),
                    },
                ),
                Incident::FrozenLeftOut => (
                    "thawing",
                    "Frozen food is thawing",
                    Some(Class::Frozen.of_items()),
                    RuleKind::Exposure {
                        metric: "temperature".to_owned(),
                        above: Some(-15.0),
                        below: None,
                        unless_in: Some(Class::Frozen.of_cases().to_owned()),
                        for_s: 120.0,
                        cumulative: false,
                    },
                ),
                Incident::SealedCaseMislaid => (
                    "sealed-case-missing",
                    "Sealed case is missing",
                    Some(Class::Valuable.of_cases()),
                    RuleKind::Missing {
                        for_s: 60.0 + scans(6),
                    },
                ),
                Incident::ReaderDown => (
                    "silent-reader",
                    "Reader is silent",
                    None,
                    RuleKind::SilentReader { for_s: 120.0 },
                ),
                Incident::SealBroken => (
                    "seal-broken",
                    "Valuable item taken from its case",
                    Some(Class::Valuable.of_items()),
                    RuleKind::Parted {},
                ),
                Incident::ForgottenInQuarantine => (
                    "long-in-quarantine",
                    "Too long in quarantine",
                    Some(Class::Dry.of_cases()),
                    RuleKind::Dwell {
                        zone: Some(floor::zone_name(0, QUARANTINE)),
                        for_s: QUARANTINE_LIMIT_S as f64,
                    },
                ),
            };
            Rule {
                id: id.to_owned(),
                name: Some(name.to_owned()),
                site: None,
                class: class.map(str::to_owned),
                parameters: None,
                webhook: None,
                kind,
            }
        })
        .into()
}

impl Hall {
    /// One that finds nothing suitable in stock is passed over.
    pub(super) fn stage_incident(
        &mut self,
        plan: &Plan,
        now: Clock,
        second: &mut Second,
    ) -> Option<()> {
        let since = now
            .checked_sub(plan.incidents_from_s?.into())
            .filter(|since| since % EVERY_S == 0)?;
        let over = now + LASTING_S;
        let mut pick = |class| self.pick(now, LASTING_S, |case| case.class() == Some(class));
        match IN_TURN[(since / EVERY_S) as usize % IN_TURN.len()] {
            Incident::ChemicalInChiller => {
                let put_back =
                    self.repack((Class::Chemical, Class::Chilled), LASTING_S, now, second)?;
                self.schedule(over, put_back);
            }
            Incident::FrozenLeftOut => {
                let put_back = self.repack((Class::Frozen, Class::Dry), LASTING_S, now, second)?;
                self.schedule(over, put_back);
            }
            Incident::SealedCaseMislaid => {
                let case = pick(Class::Valuable)?;
                self.units.get_mut(&case)?.hidden_until = over;
            }
            Incident::ReaderDown => self.outage = Some((AREAS[QUARANTINE].reader, over)),
            Incident::SealBroken => {
                self.repack((Class::Valuable, Class::Dry), LASTING_S, now, second)?;
            }
            Incident::ForgottenInQuarantine => {
                let case = pick(Class::Dry)?;
                self.hold(case, now, QUARANTINE_LIMIT_S + LASTING_S);
            }
        }
        Some(())
    }
}
