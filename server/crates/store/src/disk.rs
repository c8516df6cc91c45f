//! A folder as an object store whose writes survive a power cut.

use std::{
    collections::HashSet,
    fmt,
    fs::{self, File},
    io::{self, Write},
    path::{Path as FilePath, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use async_trait::async_trait;
use futures::stream::BoxStream;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, ListResult, MultipartUpload, ObjectMeta,
    ObjectStore, PutMode, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
    local::LocalFileSystem, path::Path, prefix::PrefixStore,
};

/// Where an object is written before it takes its name.
pub const STAGING: &str = "tmp";

/// [`LocalFileSystem`] never syncs, so this uses it for everything but writing.
#[derive(Debug)]
pub struct Disk {
    files: PrefixStore<LocalFileSystem>,
    folder: Arc<Folder>,
}

#[derive(Debug)]
struct Folder {
    root: PathBuf,
    /// Subfolders whose own entries are known to be on disk. That one exists does not show it.
    synced: Mutex<HashSet<PathBuf>>,
}

impl Disk {
    /// `root` is absolute. It need not exist, as its disk may be mounted later.
    pub fn new(root: PathBuf) -> Result<Self> {
        let prefix = Path::from_absolute_path(&root)?;
        Ok(Self {
            files: PrefixStore::new(LocalFileSystem::new(), prefix),
            folder: Arc::new(Folder {
                root,
                synced: Mutex::default(),
            }),
        })
    }

    fn refuse(&self, operation: &str) -> Error {
        Error::NotImplemented {
            operation: operation.to_owned(),
            implementer: self.to_string(),
        }
    }
}

impl Folder {
    fn write(&self, key: &FilePath, payload: &PutPayload) -> io::Result<()> {
        let name = format!("{:016x}", getrandom::u64().map_err(io::Error::other)?);
        let staged = self.subfolder(STAGING.as_ref())?.join(name);
        let folder = self.subfolder(key.parent().unwrap_or("".as_ref()))?;
        let renamed =
            write_synced(&staged, payload).and_then(|()| fs::rename(&staged, self.root.join(key)));
        if renamed.is_err() {
            // The sweep takes it if this fails too.
            fs::remove_file(&staged).ok();
        }
        renamed.and_then(|()| sync_folder(&folder))
    }

    /// Makes `relative` and its parents, but never the root: a missing root is a missing disk.
    fn subfolder(&self, relative: &FilePath) -> io::Result<PathBuf> {
        let folder = self.root.join(relative);
        let Some(parent) = relative.parent() else {
            return Ok(folder);
        };
        let synced = || self.synced.lock().unwrap_or_else(PoisonError::into_inner);
        if folder.is_dir() && synced().contains(relative) {
            return Ok(folder);
        }
        let parent = self.subfolder(parent)?;
        match fs::create_dir(&folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => sync_folder(&parent)?,
        }
        synced().insert(relative.to_owned());
        Ok(folder)
    }
}

fn write_synced(path: &FilePath, payload: &PutPayload) -> io::Result<()> {
    let mut file = File::create_new(path)?;
    payload.iter().try_for_each(|part| file.write_all(part))?;
    file.sync_all()
}

fn sync_folder(folder: &FilePath) -> io::Result<()> {
    // Windows cannot open a folder as a file.
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}

/// Makes `folder` and its missing parents so that they survive a power cut.
pub fn create_folder(folder: &FilePath) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let missing = folder.ancestors().take_while(|path| !path.is_dir()).count();
    fs::create_dir_all(&folder)?;
    let mut changed = folder.ancestors().skip(1).take(missing);
    changed.try_for_each(sync_folder)
}

impl fmt::Display for Disk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.folder.root.display().fmt(f)
    }
}

#[async_trait]
impl ObjectStore for Disk {
    async fn put_opts(&self, key: &Path, bytes: PutPayload, how: PutOptions) -> Result<PutResult> {
        if how.mode != PutMode::Overwrite {
            return Err(self.refuse("a conditional put"));
        }
        let (folder, key) = (self.folder.clone(), PathBuf::from(key.as_ref()));
        let written = tokio::task::spawn_blocking(move || folder.write(&key, &bytes)).await?;
        written.map_err(|error| Error::Generic {
            store: "disk",
            source: error.into(),
        })?;
        Ok(PutResult {
            e_tag: None,
            version: None,
        })
    }

    async fn put_multipart_opts(
        &self,
        _: &Path,
        _: PutMultipartOptions,
    ) -> Result<Box<dyn MultipartUpload>> {
        Err(self.refuse("a multipart put"))
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(self.refuse("a copy"))
    }

    async fn get_opts(&self, key: &Path, options: GetOptions) -> Result<GetResult> {
        self.files.get_opts(key, options).await
    }

    fn delete_stream(
        &self,
        keys: BoxStream<'static, Result<Path>>,
    ) -> BoxStream<'static, Result<Path>> {
        self.files.delete_stream(keys)
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        self.files.list(prefix)
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.files.list_with_delimiter(prefix).await
    }
}
