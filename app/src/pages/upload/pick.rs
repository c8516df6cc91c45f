//! Gathers the files that a user picked or dropped, with their paths.

use js_sys::{Array, Promise, Reflect};
use send_wrapper::SendWrapper;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
};

#[derive(Clone)]
pub struct Picked {
    /// From the folder that was picked, whose own name is the first part.
    pub path: String,
    pub bytes: u64,
    pub file: SendWrapper<File>,
}

#[derive(Default)]
pub struct Selection {
    pub files: Vec<Picked>,
    /// The paths of files and folders that the browser could not open.
    pub unreadable: Vec<String>,
}

impl Picked {
    fn new(path: String, file: File) -> Self {
        Self {
            path,
            bytes: file.size() as u64,
            file: SendWrapper::new(file),
        }
    }

    /// False if the file was moved, changed or locked after it was picked.
    pub async fn is_readable(&self) -> bool {
        let Ok(start) = self.file.slice_with_i32_and_i32(0, 1) else {
            return false;
        };
        JsFuture::from(start.array_buffer()).await.is_ok()
    }
}

impl Selection {
    pub fn of_list(list: &FileList) -> Self {
        let picked = |file: File| {
            let path = Reflect::get(&file, &"webkitRelativePath".into()).ok();
            let path = path
                .and_then(|path| path.as_string())
                .filter(|path| !path.is_empty());
            Picked::new(path.unwrap_or_else(|| file.name()), file)
        };
        let files = (0..list.length()).filter_map(|index| list.get(index));
        Self {
            files: files.map(picked).collect(),
            unreadable: Vec::new(),
        }
    }

    /// A drop can be read only during its event, so that part is done before this returns.
    pub fn of_drop(drop: &DataTransfer) -> impl Future<Output = Self> + use<> {
        let mut selection = Self::default();
        let mut entries = Vec::new();
        let items = drop.items();
        for item in (0..items.length()).filter_map(|index| items.get(index)) {
            // A file dragged from a mail program or another page has no entry.
            if let Ok(Some(entry)) = item.webkit_get_as_entry() {
                entries.push(entry);
            } else if let Ok(Some(file)) = item.get_as_file() {
                selection.files.push(Picked::new(file.name(), file));
            }
        }
        selection.with_entries(entries)
    }

    async fn with_entries(mut self, mut entries: Vec<FileSystemEntry>) -> Self {
        while let Some(entry) = entries.pop() {
            let path = entry.full_path().trim_start_matches('/').to_owned();
            let opened = if entry.is_directory() {
                children(entry.unchecked_ref())
                    .await
                    .map(|children| entries.extend(children))
            } else {
                let file = file(entry.unchecked_ref()).await;
                file.map(|file| self.files.push(Picked::new(path.clone(), file)))
            };
            if opened.is_err() {
                self.unreadable.push(path);
            }
        }
        self
    }
}

async fn file(entry: &FileSystemFileEntry) -> Result<File, JsValue> {
    let opened = Promise::new(&mut |resolve, reject| {
        entry.file_with_callback_and_callback(&resolve, &reject)
    });
    Ok(JsFuture::from(opened).await?.unchecked_into())
}

/// A browser lists a folder in parts, and ends with an empty one.
async fn children(folder: &FileSystemDirectoryEntry) -> Result<Vec<FileSystemEntry>, JsValue> {
    let reader = folder.create_reader();
    let mut children = Vec::new();
    loop {
        let listed = Promise::new(&mut |resolve, reject| {
            if let Err(error) = reader.read_entries_with_callback_and_callback(&resolve, &reject) {
                _ = reject.call1(&JsValue::NULL, &error);
            }
        });
        let part: Array = JsFuture::from(listed).await?.unchecked_into();
        if part.length() == 0 {
            return Ok(children);
        }
        children.extend(part.iter().map(JsCast::unchecked_into));
    }
}
