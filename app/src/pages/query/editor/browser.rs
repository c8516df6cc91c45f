//! What the editor needs of the browser beyond its elements.

use wasm_bindgen::prelude::*;
use web_sys::HtmlTextAreaElement;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn execute(command: &str, show_ui: bool, value: &str);

    /// These fail where storage is full or turned off.
    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = getItem)]
    pub fn stored(key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = setItem)]
    pub fn store(key: &str, value: &str) -> Result<(), JsValue>;
}

/// Types `text` over the selection. Setting the value instead would empty the undo history.
pub fn type_into(field: &HtmlTextAreaElement, text: &str) {
    _ = field.focus();
    execute("insertText", false, text);
}
