//! The conditions, with operators that fit each field and values from the data.

use leptos::{html::Input, prelude::*};
use model::{
    compose::{Composition, Condition, Field, Operator, Shape},
    units,
};
use serde_json::Value;

use super::{
    Step,
    draft::Draft,
    picker::{FieldPicker, MAX_SUGGESTIONS, Remove},
};
use crate::{
    api::fetched,
    components::choices,
    pages::query::{
        answer::readable,
        suggest::{Menu, Suggesting, Suggestion},
    },
    text::counted,
};

/// Quantities are narrowed here, by how they are written, so more are fetched than are shown.
const FETCHED_VALUES: usize = 200;

#[component]
pub fn Conditions(draft: Draft) -> impl IntoView {
    let length = draft.part(|it| it.conditions.len());
    let wants_focus = StoredValue::new(false);
    let add = move |field: Field| {
        let condition = Condition::new(field.clone());
        wants_focus.set_value(condition.operator.arity() != Some(0));
        draft.change(|it| {
            it.conditions.push(condition);
            // What one asks about, one usually wants to see.
            if field != Field::any_material() && !it.columns.contains(&field) {
                it.columns.push(field);
            }
        });
    };
    let row = move |place: usize| {
        let first = draft.now.read_untracked().conditions.get(place).cloned()?;
        let condition = draft.part(move |it| it.conditions.get(place).unwrap_or(&first).clone());
        let row = Row {
            draft,
            place,
            condition,
            wants_focus,
        };
        Some(view! { <Test row /> })
    };
    view! {
        <Step title=t!("Where|conditions")>
            <For each=move || 0..length.get() key=|place| *place children=row />
            <FieldPicker draft label=t!("Add a condition") offers=|_| true on_pick=add />
        </Step>
    }
}

#[derive(Clone, Copy)]
struct Row {
    draft: Draft,
    place: usize,
    condition: Memo<Condition>,
    /// The next field for a value that appears takes the focus.
    wants_focus: StoredValue<bool>,
}

impl Row {
    fn edit(self, change: impl FnOnce(&mut Condition)) -> impl FnOnce(&mut Composition) {
        move |it| it.conditions.get_mut(self.place).map_or((), change)
    }

    fn set_value(self, slot: usize, text: String) -> impl FnOnce(&mut Composition) {
        self.edit(move |Condition { values, .. }| {
            values.resize(values.len().max(slot + 1), String::new());
            values[slot] = text;
        })
    }

    fn label(self) -> String {
        self.condition.read().field.label().to_owned()
    }
}

#[component]
fn Test(row: Row) -> impl IntoView {
    let (draft, condition) = (row.draft, row.condition);
    let field = Memo::new(move |_| condition.read().field.clone());
    let fitting = move || Operator::fitting(&field.read());
    let operators = move || {
        let labels = fitting()
            .iter()
            .map(|it| t!(it.label(&field.read())).into());
        let is_chosen = move |it: &Operator| *it == condition.read().operator;
        choices(labels.enumerate(), move || {
            fitting().iter().position(is_chosen).unwrap_or_default()
        })
    };
    let choose = move |event| {
        let operator = fitting()[event_target_value(&event).parse().unwrap_or(0)];
        draft.change(row.edit(|it| it.operator = operator));
    };
    let slots = Memo::new(move |_| {
        condition.with(|it| it.operator.arity().unwrap_or(it.values.len().max(1)))
    });
    let can_add = move || {
        let is_typed = |value: &String| !value.trim().is_empty();
        condition.with(|it| it.operator.arity().is_none() && it.values.last().is_some_and(is_typed))
    };
    let add = move |_| {
        row.wants_focus.set_value(true);
        draft.change(row.edit(|it| it.values.push(String::new())));
    };
    let fault = move || {
        let settled = draft.settled.read();
        let fault = settled.conditions.get(row.place)?.fault(settled.units)?;
        Some(view! { <p class="fault" role="alert">{fault.to_string()}</p> })
    };
    let remove = move || draft.change(|it| drop(it.conditions.remove(row.place)));
    let label = move || row.label();
    view! {
        <div class="clause" role="group" aria-label=label>
            <div>
                <strong class="clip" title=label>{label}</strong>
                <select aria-label=t!("Operator") on:change=choose>{operators}</select>
                <For each=move || 0..slots.get() key=|it| *it let:position><Operand row position /></For>
                <button type="button" class="quiet small" hidden=move || !can_add() on:click=add>{t!("or…")}</button>
                {fault}
            </div>
            <Remove what=Signal::derive(move || t!("the condition on {label}", label = label())) on_remove=remove />
        </div>
    }
}

#[component]
fn Operand(row: Row, position: usize) -> impl IntoView {
    let (draft, condition) = (row.draft, row.condition);
    let text = Memo::new(move |_| {
        condition
            .read()
            .values
            .get(position)
            .cloned()
            .unwrap_or_default()
    });
    let is_open = RwSignal::new(false);
    let sql = Memo::new(move |_| {
        let composition = is_open.get().then(|| draft.now.get())?;
        composition.suggestions_sql(row.place, &text.read(), FETCHED_VALUES)
    });
    let commonest = fetched(move |api| Some(api.sql(sql.get()?)));
    let items = Memo::new(move |_| {
        let (field, system) = (condition.get().field, draft.now.read().units);
        let written = |value: &Value| match value.as_f64() {
            Some(si) if value.is_f64() => units::format_exact(&field.kind, si, system),
            _ => readable(value),
        };
        let suggestion = |row: &Vec<Value>| Suggestion {
            text: written(&row[0]),
            note: counted(row[1].as_u64().unwrap_or_default(), "type"),
        };
        let (commonest, typed) = (commonest.get(), text.read().trim().to_lowercase());
        let all = commonest.iter().flat_map(|it| &it.rows).map(suggestion);
        let fitting = all.filter(|it| it.text.to_lowercase().contains(&typed));
        fitting.take(MAX_SUGGESTIONS).collect::<Vec<_>>()
    });
    let menu = Menu::new(is_open, items.into(), false, move |place| {
        if let Some(item) = items.get().into_iter().nth(place) {
            draft.change(row.set_value(position, item.text));
        }
    });
    let field = NodeRef::<Input>::new();
    field.on_load(move |field| {
        if std::mem::take(&mut *row.wants_focus.write_value()) {
            _ = field.focus();
        }
    });
    let placeholder = Signal::derive(move || {
        let field = condition.get().field;
        match (field.unit(draft.now.read().units), field.shape()) {
            (Some(unit), _) => unit.symbol(),
            (None, Shape::Day) => "2026-03-31",
            (None, Shape::Quantity) => "number",
            (None, _) => "text",
        }
        .to_owned()
    });
    // A bare number would otherwise show no unit once its placeholder has gone.
    let unit = move || {
        let is_bare = text.read().trim().parse::<f64>().is_ok();
        let unit = condition.read().field.unit(draft.now.read().units);
        let symbol = unit.filter(|_| is_bare)?.symbol();
        Some(view! { <span class="muted">{symbol}</span> })
    };
    let joiner = move || match condition.read().operator {
        Operator::Between => t!("and"),
        _ => t!("or"),
    };
    let label = match position {
        0 => t!("Value").to_owned(),
        _ => t!("Value {number}", number = position + 1),
    };
    let on_type = Callback::new(move |text| draft.type_in(row.set_value(position, text)));
    view! {
        <div class="slot">
            {(position > 0).then(|| view! { <span class="muted">{joiner}</span> })}
            <Suggesting menu label placeholder text on_type field />
            {unit}
        </div>
    }
}
