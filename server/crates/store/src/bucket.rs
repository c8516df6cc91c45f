//! A place in a cloud store, as one URL: `s3://bucket/prefix?endpoint=…&access_key_id=…`.
//!
//! Only [`Bucket::with_keys`] gives a secret back. No error repeats what was typed, since a
//! secret with a slip in it can land in any part of a URL.

mod connect;
mod errors;
mod settings;

use std::{collections::BTreeMap, fmt, str::FromStr};

use object_store::path::Path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub use errors::BucketError;
use settings::{Cloud, Form, Setting};

/// A Google service account's key, percent-encoded, is about 3,000.
const LONGEST_URL: usize = 16_384;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'/')
    .remove(b':');

#[derive(Clone, PartialEq)]
pub struct Bucket {
    cloud: Cloud,
    name: String,
    prefix: Path,
    settings: BTreeMap<&'static Setting, String>,
}

impl Bucket {
    /// The whole URL, to be kept but never shown.
    pub fn with_keys(&self) -> String {
        self.url(|_| true)
    }

    /// Takes the settings that the URL lacks from the cloud's usual environment variables. Keys
    /// are taken only if the URL has none, so that two sets are never mixed.
    pub fn or_environment(mut self) -> Result<Self, BucketError> {
        let has_key = self.has_key() || self.get("credentials") == Some("none");
        for setting in self.cloud.settings() {
            let values = setting.variables.iter().flat_map(std::env::var);
            if let Some(value) = values.into_iter().find(|value| !value.trim().is_empty())
                && !self.settings.contains_key(setting)
                && !(has_key && setting.is_credential())
            {
                self.settings.insert(setting, setting.check(&value)?);
            }
        }
        Ok(self)
    }

    /// The folders from the top of the bucket down to this place.
    pub fn folders(&self) -> Vec<String> {
        let parts = self.prefix.parts();
        parts.map(|part| part.as_ref().to_owned()).collect()
    }

    /// The top of the same bucket.
    pub fn top(&self) -> Self {
        Self {
            prefix: Path::default(),
            ..self.clone()
        }
    }

    /// Whether both name the same bucket at the same address.
    pub fn shares_bucket(&self, other: &Self) -> bool {
        let same = |name| self.get(name) == other.get(name);
        (self.cloud, &self.name) == (other.cloud, &other.name)
            && same("endpoint")
            && same("account_name")
    }

    fn get(&self, name: &str) -> Option<&str> {
        let mut settings = self.settings.iter();
        let (_, value) = settings.find(|(setting, _)| setting.name == name)?;
        Some(value)
    }

    fn has_key(&self) -> bool {
        self.settings.keys().any(|setting| setting.is_credential())
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), BucketError> {
        let setting = self.cloud.setting(&decode(name)?)?;
        let value = setting.check(&decode(value)?)?;
        match self.settings.insert(setting, value) {
            Some(_) => Err(BucketError::Repeated(setting.name)),
            None => Ok(()),
        }
    }

    fn url(&self, include: impl Fn(&Setting) -> bool) -> String {
        let mut url = format!("{}://{}", self.cloud.scheme(), self.name);
        if !self.prefix.as_ref().is_empty() {
            url += &format!("/{}", utf8_percent_encode(self.prefix.as_ref(), ESCAPED));
        }
        let mut separator = '?';
        for (setting, value) in self.settings.iter().filter(|(setting, _)| include(setting)) {
            let value = utf8_percent_encode(value, ESCAPED);
            url += &format!("{separator}{}={value}", setting.name);
            separator = '&';
        }
        url
    }
}

/// Keys are pasted with their `+` and `/` as they are, which a URL parser would change or refuse.
impl FromStr for Bucket {
    type Err = BucketError;

    fn from_str(url: &str) -> Result<Self, BucketError> {
        if url.len() > LONGEST_URL {
            return Err(BucketError::TooLong(LONGEST_URL));
        }
        let (scheme, rest) = url.trim().split_once("://").ok_or(BucketError::Scheme)?;
        let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (user, place) = match place.rsplit_once('@') {
            Some((user, place)) => (Some(user), place),
            None => (None, place),
        };
        let (name, prefix) = place.split_once('/').unwrap_or((place, ""));
        if !settings::is_name(name) {
            return Err(BucketError::Name);
        }
        let mut bucket = Self {
            cloud: Cloud::of(scheme)?,
            name: name.to_owned(),
            prefix: Path::from_url_path(prefix).map_err(|_| BucketError::Prefix)?,
            settings: BTreeMap::new(),
        };
        // Settings that were joined on with the wrong sign would be shown as a folder.
        let folders = bucket.prefix.as_ref().to_lowercase().replace('-', "_");
        let mut keys = bucket
            .cloud
            .settings()
            .iter()
            .filter(|it| it.is_credential());
        let names_a_key = keys.any(|key| folders.contains(&format!("{}=", key.name)));
        if prefix.contains(['&', '#']) || names_a_key {
            return Err(BucketError::Prefix);
        }
        if let Some(user) = user {
            let pair = user.split_once(':').filter(|_| bucket.cloud == Cloud::S3);
            let (id, secret) = pair.ok_or(BucketError::User)?;
            bucket.set("access_key_id", id)?;
            bucket.set("secret_access_key", secret)?;
        }
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            bucket.set(name, value)?;
        }
        Ok(bucket)
    }
}

impl fmt::Display for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url(|setting| !matches!(setting.form, Form::Key | Form::KeyDocument)))
    }
}

impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn decode(text: &str) -> Result<String, BucketError> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map(String::from).map_err(|_| BucketError::Encoding)
}
