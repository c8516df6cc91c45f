//! Parameters' values, as people read them.

use leptos::prelude::*;
use model::{
    family::Parameter,
    kind::Kind,
    units::{self, Notation, Unit, UnitSystem},
};

use crate::address;

pub fn list<'a>(values: impl IntoIterator<Item = &'a Parameter>, system: UnitSystem) -> AnyView {
    let entries = values.into_iter().map(|value| listed(value, system));
    view! { <dl class="values">{entries.collect_view()}</dl> }.into_any()
}

fn listed(value: &Parameter, system: UnitSystem) -> impl IntoView + use<> {
    let text = readable(value, system);
    let shown = if is_web_address(value) {
        view! { <a href=value.value.clone() rel="external noreferrer" target="_blank">{text}</a> }
            .into_any()
    } else {
        text.into_any()
    };
    view! {
        <div>
            <dt>
                <a href=address::parameter(&value.name) title=about(value)>{value.name.clone()}</a>
            </dt>
            <dd class:inherited=value.inherited title=provenance(value)>{shown}</dd>
        </div>
    }
}

/// A value in the reader's units, or as saved if it is no quantity or is open to doubt.
pub fn readable(value: &Parameter, system: UnitSystem) -> String {
    // An inherited dimension has no number, lest a search rely on it, but can still be converted.
    let inherited = || {
        let unit = value
            .unit
            .as_ref()
            .and_then(|unit| Unit::of(&value.kind, unit));
        let si = units::parse(&value.kind, &value.value, unit, Notation::Disputed);
        si.ok().filter(|_| value.inherited)
    };
    match value.number.or_else(inherited) {
        Some(si) => units::format(&value.kind, si, system),
        None => value.as_saved(),
    }
}

/// A file may hold any text as a URL, and other schemes can run code.
fn is_web_address(value: &Parameter) -> bool {
    value.kind == Kind::Url
        && ["https://", "http://"]
            .iter()
            .any(|scheme| value.value.starts_with(scheme))
}

pub fn about(parameter: &Parameter) -> String {
    let kind = t!("Kind: {kind}", kind = parameter.kind);
    match &parameter.guid {
        Some(guid) => format!("{kind}\n{}", t!("Shared parameter {guid}", guid)),
        None => kind,
    }
}

pub fn provenance(value: &Parameter) -> String {
    let saved = value.as_saved();
    match value.inherited {
        true => t!("Inherited as {saved}", saved),
        false => t!("Saved as {saved}", saved),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inherited_length_is_converted_unless_it_is_ambiguous() {
        let inherited = |text: &str| Parameter {
            kind: Kind::Length,
            value: text.into(),
            unit: Some("mm".into()),
            inherited: true,
            ..Default::default()
        };
        assert_eq!(
            readable(&inherited("762"), UnitSystem::Imperial),
            "2' - 6\""
        );
        assert_eq!(
            readable(&inherited("1,200"), UnitSystem::Imperial),
            "1,200 mm"
        );
    }
}
