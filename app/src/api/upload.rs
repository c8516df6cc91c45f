//! Sending files from a browser, by `XMLHttpRequest` since `fetch` reports no progress.

use js_sys::Promise;
use model::upload::UploadAnswer;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FormData, ProgressEvent, XmlHttpRequest};

use super::{Answer, ROOT, no_answer, read_answer};

/// Sends each file under its path. `on_progress` is told the share sent so far, from 0 to 1.
pub async fn upload<'a>(
    files: impl Iterator<Item = (&'a str, &'a File)>,
    on_progress: impl Fn(f64) + 'static,
) -> Answer<UploadAnswer> {
    match send(files, on_progress).await {
        Ok((0, _)) | Err(_) => Err(no_answer()),
        Ok((status, body)) => read_answer(status, body.as_bytes()),
    }
}

async fn send<'a>(
    files: impl Iterator<Item = (&'a str, &'a File)>,
    on_progress: impl Fn(f64) + 'static,
) -> Result<(u16, String), JsValue> {
    let form = FormData::new()?;
    for (path, file) in files {
        form.append_with_blob_and_filename("file", file, path)?;
    }
    let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
        on_progress(event.loaded() / event.total().max(1.0));
    });

    let request = XmlHttpRequest::new()?;
    request
        .upload()?
        .set_onprogress(Some(on_progress.as_ref().unchecked_ref()));
    let ended = Promise::new(&mut |resolve, _| request.set_onloadend(Some(&resolve)));
    request.open("POST", &format!("{ROOT}/families"))?;
    request.send_with_opt_form_data(Some(&form))?;
    JsFuture::from(ended).await?;
    Ok((
        request.status()?,
        request.response_text()?.unwrap_or_default(),
    ))
}
