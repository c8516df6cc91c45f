//! Shared parameter files, and the parameters in them.

use std::sync::Arc;

use leptos::prelude::*;
use model::{
    browse::LibraryFilter,
    people::Permission,
    shared::{PARAMETERS_PER_PAGE, SharedFilter, SharedPage, SharedUse},
};

use super::{SHARED, tabs};
use crate::{
    address::{use_query_or_default, with_query},
    api::{Inlet, Operation, load, operation, shared_export_file},
    components::{
        Confirmed, Empty, FileButton, Heading, Icon, Loaded, Pager, Paging, Received, Refusal,
        Search, Select, Sent, Table, icon, number_heading, text_heading, use_go,
    },
    session::Session,
    text::{count, counted},
};

#[component]
pub fn SharedParameters() -> impl IntoView {
    let (filter, go) = (use_query_or_default::<SharedFilter>(), use_go());
    let (delete, sent) = (
        operation(|api, name| api.delete_shared_file(name)),
        Sent::default(),
    );
    let page = load(
        move || (filter.get(), sent.get()),
        |api, (filter, _)| api.shared_parameters(filter),
    );
    Effect::new(move || {
        if let Some(Ok(())) = delete.value().get() {
            go.run((SHARED.into(), true));
        }
    });
    let may_edit = Session::current().may(Permission::EditLibrary);
    let import = may_edit.then(|| {
        view! {
            <FileButton label=t!("Import a shared parameter file") inlet=Inlet::SharedParameters sent />
            <Received sent amount=|accepted| counted(accepted, "parameter") />
        }
    });
    view! {
        <div class="narrow stack">
            <Heading title=t!("Parameters")>
                <Search
                    name="q"
                    label=t!("Search names, GUIDs and groups")
                    text=Signal::derive(move || filter.get().q)
                    href=move |q| href(SharedFilter { q, page: None, ..filter.get() })
                />
            </Heading>
            {tabs()}
            {import}
            <Refusal operation=delete />
            <Loaded data=page let:page>{list(filter, page, may_edit.then_some(delete))}</Loaded>
        </div>
    }
}

fn href(filter: SharedFilter) -> String {
    with_query(SHARED, &filter)
}

fn list(
    filter: Memo<SharedFilter>,
    page: Arc<SharedPage>,
    delete: Option<Operation<String, ()>>,
) -> AnyView {
    if page.files.is_empty() {
        return view! {
            <Empty icon=icon::SLIDERS title=t!("There are no shared parameter files yet")>
                <p>{t!("Once a librarian imports one, this shows which families use its parameters.")}</p>
            </Empty>
        }
        .into_any();
    }
    let files = page.files.iter().map(|it| {
        (
            it.name.clone(),
            format!("{} ({})", it.name, count(it.entries)),
        )
    });
    let options = [(String::new(), t!("All files").into())]
        .into_iter()
        .chain(files)
        .collect();
    let base = move || {
        href(SharedFilter {
            q: filter.get().q,
            ..Default::default()
        })
    };
    let asked = filter.get_untracked();
    let export = (page.total > 0).then(|| {
        view! { <a class="button" href=shared_export_file(&asked) download><Icon path=icon::DOWNLOAD />{t!("Export for Revit")}</a> }
    });
    let delete = delete.filter(|_| !asked.file.is_empty()).map(|delete| {
        let question = t!("Delete the file “{file}”? No family changes.", file = asked.file);
        view! { <Confirmed label=t!("Delete the file") question on_yes=move || drop(delete.dispatch(asked.file.clone())) /> }
    });
    let mut head = Vec::from(
        [
            t!("Name and GUID"),
            t!("Data type"),
            t!("Group"),
            t!("File"),
        ]
        .map(text_heading),
    );
    head.push(number_heading(t!("Families")));
    let rows = page.parameters.iter().map(row).collect_view();
    let paging = Paging::new(Some(page.page), PARAMETERS_PER_PAGE, page.total);
    view! {
        <div class="toolbar">
            <p class="total" role="status">{counted(page.total, "parameter")}</p>
            <span class="end"></span>
            {delete}
            <Select name="file" label=t!("File") options base />
            {export}
        </div>
        {(page.total > 0).then(|| view! { <Table label=t!("Shared parameters") head>{rows}</Table> })}
        <Pager paging href=move |page| href(SharedFilter { page, ..filter.get() }) />
    }
    .into_any()
}

fn row(usage: &SharedUse) -> impl IntoView + use<> {
    let SharedUse {
        parameter,
        file,
        group_name,
        families,
    } = usage.clone();
    let having = LibraryFilter {
        guid: parameter.guid.clone(),
        ..Default::default()
    };
    let families =
        (families > 0).then(|| view! { <a href=with_query("/", &having)>{count(families)}</a> });
    view! {
        <tr class="shared">
            <th scope="row">
                {parameter.name}
                <p class="muted"><code>{parameter.guid}</code></p>
                <p>{parameter.description}</p>
            </th>
            <td class="muted clip">{parameter.data_type}</td>
            <td class="clip">{group_name}</td>
            <td class="clip" title=file.clone()>{file.clone()}</td>
            <td class="number">{families}</td>
        </tr>
    }
}
