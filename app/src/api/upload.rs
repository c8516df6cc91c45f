//! Sending files from a browser, by `XMLHttpRequest` since `fetch` reports no progress.

use js_sys::Promise;
use model::{source::Sheet, upload::UploadAnswer};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FormData, ProgressEvent, XmlHttpRequest};

use super::{
    Answer, ROOT, health::shared_file_path, no_answer, read_answer, sources::sheet_path,
    stock::schedule_path,
};
use crate::{address::with_query, text::stem};

/// Sends each file under its path. `on_progress` is told the share sent so far, from 0 to 1.
pub async fn upload<'a>(
    files: impl Iterator<Item = (&'a str, &'a File)>,
    on_progress: impl Fn(f64) + 'static,
) -> Answer<UploadAnswer> {
    let send = |request: &XmlHttpRequest| {
        let form = FormData::new()?;
        for (path, file) in files {
            form.append_with_blob_and_filename("file", file, path)?;
        }
        request.send_with_opt_form_data(Some(&form))
    };
    send_file("POST", "/families", send, on_progress).await
}

/// A route that takes one file as its whole body.
#[derive(Clone, Copy)]
pub enum Inlet {
    Items,
    Links,
    Schedule,
    SharedParameters,
}

impl Inlet {
    /// What is kept under a name has the file's, without its extension.
    pub async fn send<T: DeserializeOwned>(
        self,
        file: &File,
        on_progress: impl Fn(f64) + 'static,
    ) -> Answer<T> {
        let name = file.name();
        let (method, path) = match self {
            Self::Items => ("POST", "/items".to_owned()),
            Self::Links => ("POST", "/links".to_owned()),
            Self::Schedule => ("PUT", schedule_path(stem(&name))),
            Self::SharedParameters => ("PUT", shared_file_path(stem(&name))),
        };
        let send = |request: &XmlHttpRequest| request.send_with_opt_blob(Some(file));
        send_file(method, &path, send, on_progress).await
    }
}

pub async fn upload_sheet(
    name: &str,
    options: &[(String, String)],
    file: &File,
    on_progress: impl Fn(f64) + 'static,
) -> Answer<Sheet> {
    let send = |request: &XmlHttpRequest| request.send_with_opt_blob(Some(file));
    let path = with_query(&sheet_path(name), &options);
    send_file("PUT", &path, send, on_progress).await
}

async fn send_file<T: DeserializeOwned>(
    method: &str,
    path: &str,
    send: impl FnOnce(&XmlHttpRequest) -> Result<(), JsValue>,
    on_progress: impl Fn(f64) + 'static,
) -> Answer<T> {
    match exchange(method, path, send, on_progress).await {
        Ok((0, _)) | Err(_) => Err(no_answer()),
        Ok((status, body)) => read_answer(status, body.as_bytes()),
    }
}

async fn exchange(
    method: &str,
    path: &str,
    send: impl FnOnce(&XmlHttpRequest) -> Result<(), JsValue>,
    on_progress: impl Fn(f64) + 'static,
) -> Result<(u16, String), JsValue> {
    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        on_progress(event.loaded() / event.total().max(1.0));
    });

    let request = XmlHttpRequest::new()?;
    request
        .upload()?
        .set_onprogress(Some(on_progress.as_ref().unchecked_ref()));
    let ended = Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
    request.open(method, &format!("{ROOT}{path}"))?;
    send(&request)?;
    JsFuture::from(ended).await?;
    Ok((
        request.status()?,
        request.response_text()?.unwrap_or_default(),
    ))
}
