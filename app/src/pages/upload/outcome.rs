//! What became of one file, whether the server said so or the page could tell.

use model::{
    files::{self, FileRole, MAX_FILE_BYTES},
    upload::{UploadResult, UploadStatus},
};

use super::pick::Picked;
use crate::text;

#[derive(Clone)]
pub struct Outcome {
    pub result: UploadResult,
    /// The files to send again once the user has chosen one of the result's collections.
    pub undecided: Vec<Picked>,
}

impl Outcome {
    /// A family inside an archive is not among the files sent, and cannot be sent again alone.
    pub fn answered(result: UploadResult, sent: &[Picked]) -> Self {
        let mut undecided = Vec::new();
        if !result.collections.is_empty() {
            let key = files::pairing_key(&result.file);
            let belongs = |file: &&Picked| {
                file.path == result.file || (key.is_some() && files::pairing_key(&file.path) == key)
            };
            undecided.extend(sent.iter().filter(belongs).cloned());
        }
        Self { result, undecided }
    }

    /// For a file whose name or size shows that there is no use in sending it.
    pub fn foregone(file: &Picked) -> Option<Self> {
        if let FileRole::Stray(reason) = files::role(&file.path) {
            return Some(Self::not_sent(&file.path, UploadStatus::Skipped, reason));
        }
        (file.bytes > MAX_FILE_BYTES).then(|| {
            let (size, limit) = (text::size(file.bytes), text::size(MAX_FILE_BYTES));
            let reason = t!(
                "This file is {size}, and the limit is {limit}. Unpack or split it, then upload \
                 the parts.",
                size,
                limit
            );
            Self::not_sent(&file.path, UploadStatus::Rejected, &reason)
        })
    }

    pub fn unreadable(path: &str) -> Self {
        let reason = t!(
            "The browser could not read this. If it was moved, changed or locked, pick it again."
        );
        Self::not_sent(path, UploadStatus::Rejected, reason)
    }

    fn not_sent(path: &str, status: UploadStatus, reason: &str) -> Self {
        let result = UploadResult::not_sent(path, status, reason);
        Self {
            result,
            undecided: Vec::new(),
        }
    }
}
