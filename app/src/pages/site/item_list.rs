//! Uploading the item list.

use leptos::prelude::*;

use crate::{
    api::Inlet,
    components::{FileButton, Panel, Received, Sent},
};

const EXAMPLE: &str = "epc,kind,product,class\n\
    3034257BF7194E4000001A85,item,Frozen peas,frozen\n\
    3134257BF4499602D2000000,case,Freezer box,freezer";

#[component]
pub fn ItemList() -> impl IntoView {
    let sent = Sent::default();
    view! {
        <Panel
            title=t!("Item list")
            hint=t!("It says what each tag is on, and all warehouses share it. Tags that it lacks are \
                still located, but only listed cases and pallets can hold others.")
        >
            <pre class="sample">{EXAMPLE}</pre>
            <p class="hint">
                {t!("A kind is item, case or pallet. Rules choose tags by class. Optional columns")} " "
                <code>"family"</code> " " {t!("and")} " " <code>"type_name"</code>
                " " {t!("link a tag to the library. A tag that is listed again is updated.")}
            </p>
            <FileButton label=t!("Choose a CSV file") inlet=Inlet::Items sent />
            <Received sent next=|| view! { <a href="/items">{t!("See the items")}</a> } />
        </Panel>
    }
}
