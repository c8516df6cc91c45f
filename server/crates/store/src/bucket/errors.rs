//! What went wrong with a bucket, in words that hold no secret.

use std::error::Error;

use percent_encoding::utf8_percent_encode;

use super::{Bucket, ESCAPED, settings::Form};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BucketError {
    #[error(
        "A bucket's URL starts with s3://, gs:// or az://. For a server of your own, write \
         s3://BUCKET?endpoint=https://HOST:PORT."
    )]
    Scheme,
    #[error("The URL is longer than {0} bytes.")]
    TooLong(usize),
    #[error(
        "The URL names no bucket. Write s3://BUCKET/FOLDER, and give a server's address as \
         ?endpoint=https://HOST:PORT."
    )]
    Name,
    #[error(
        "The folder in the URL has an empty part, a part of only dots, a key, a # or an &. \
         Settings start with a question mark."
    )]
    Prefix,
    #[error("Only S3 takes a key before an @, as s3://KEY_ID:SECRET@BUCKET. Write others as %40.")]
    User,
    #[error("The URL's percent-encoding is not UTF-8.")]
    Encoding,
    #[error("The URL has an unknown setting. It may have {0}. Write an & in a value as %26.")]
    UnknownSetting(String),
    #[error("The URL gives {0} twice.")]
    Repeated(&'static str),
    #[error("The bucket's {0} must be {1}.")]
    Value(&'static str, &'static str),
    #[error(
        "The bucket has no key. Add {0} to its URL, or credentials=instance for this machine's \
         own cloud role."
    )]
    NoKey(String),
    #[error("The bucket's key cannot be read. Check that it is whole, and percent-encoded.")]
    BadKey,
}

impl Bucket {
    /// Why a request failed. A server's answer may quote the request with its keys, so only its
    /// status and its error code are kept.
    pub fn explain(&self, error: &object_store::Error) -> String {
        let causes = std::iter::successors(Some(error as &dyn Error), |&cause| cause.source());
        let root = causes.last().map(ToString::to_string).unwrap_or_default();
        let code =
            between(&root, "<Code>", "</Code>").filter(|code| super::settings::is_name(code));
        let words = match (between(&root, "status code: ", ":"), code) {
            (Some(status), Some(code)) => format!("the server answered {status} ({code})"),
            (Some(status), None) => format!("the server answered {status}"),
            (None, Some(code)) => format!("the server answered {code}"),
            (None, None) => root.chars().take_while(|c| !"<{\n".contains(*c)).collect(),
        };
        self.redact(&words)
    }

    /// `text` without this bucket's keys.
    pub fn redact(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (setting, key) in &self.settings {
            if matches!(setting.form, Form::Key | Form::KeyDocument) {
                // A shared access signature is sent as a query of its own.
                let signature = key.split(['?', '&']).find_map(|it| it.strip_prefix("sig="));
                for secret in [key.as_str()].into_iter().chain(signature) {
                    let escaped = utf8_percent_encode(secret, ESCAPED).to_string();
                    for spelling in [secret, &escaped, &escaped.replace('/', "%2F")] {
                        text = text.replace(spelling, "…");
                    }
                }
            }
        }
        text
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(start)?;
    rest.split_once(end).map(|(found, _)| found)
}
