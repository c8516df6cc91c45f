//! Uploading files, folders and archives.

mod outcome;
mod pick;
mod queue;
mod results;
mod zone;

use leptos::prelude::*;
use model::people::Permission;
pub use queue::Uploads;

use self::{results::Results, zone::DropZone};
use crate::{
    components::{Empty, Failed, Heading, Notice, Tone, icon},
    session::Session,
    text::{self, count, counted},
};

#[component]
pub fn Upload() -> impl IntoView {
    let content = if Session::current().may(Permission::EditLibrary) {
        view! { <DropZone /> <Progress /> <Unsent /> <Results /> }.into_any()
    } else {
        view! {
            <Empty icon=icon::UPLOAD title=t!("Your role cannot upload")>
                <p>{t!("Ask an admin to make you a librarian.")}</p>
            </Empty>
        }
        .into_any()
    };
    view! { <div class="narrow stack"><Heading title=t!("Upload") />{content}</div> }
}

#[component]
fn Progress() -> impl IntoView {
    let uploads = Uploads::current();
    let words = move || {
        let progress = uploads.progress.get()?;
        let (done, files) = (count(progress.files_done), counted(progress.files, "file"));
        Some(t!(
            "{done} of {files} done, {bytes} in all",
            done,
            files,
            bytes = text::size(progress.bytes)
        ))
    };
    view! {
        <Show when=move || uploads.progress.read().is_some()>
            <div class="progress">
                <progress max="100" value=move || uploads.percent() aria-label=t!("Upload")></progress>
                <span>{words}</span>
                <button class="small" on:click=move |_| uploads.stop()>{t!("Stop")}</button>
            </div>
        </Show>
    }
}

/// The files that have no result, because their request failed or the user stopped.
#[component]
fn Unsent() -> impl IntoView {
    let uploads = Uploads::current();
    move || {
        let unsent = uploads.unsent.read();
        let files = unsent.batches.iter().map(Vec::len).sum::<usize>() as u64;
        let cause = unsent
            .cause
            .clone()
            .map(|problem| view! { <Failed problem /> });
        (files > 0).then(|| {
            view! {
                {cause}
                <Notice tone=Tone::Warning>
                    <p>{counted(files, "file")} " " {t!("still to upload. Sending twice does no harm.")}</p>
                    <div class="actions">
                        <button on:click=move |_| uploads.retry()>{t!("Try again")}</button>
                        <button on:click=move |_| uploads.discard_unsent()>{t!("Leave them out")}</button>
                    </div>
                </Notice>
            }
        })
    }
}
