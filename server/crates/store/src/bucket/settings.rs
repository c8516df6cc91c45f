//! What a bucket's URL may say, for each cloud.

use url::Url;

use super::BucketError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cloud {
    S3,
    Google,
    Azure,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    /// As `object_store` knows it.
    pub name: &'static str,
    pub form: Form,
    /// In order of precedence. Each is also accepted as the setting's name.
    pub variables: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Endpoint,
    Name,
    Flag,
    /// Where keys come from if the URL has none.
    Source,
    /// Never shown.
    Key,
    KeyDocument,
    KeyFile,
}

const fn setting(name: &'static str, form: Form, variables: &'static [&'static str]) -> Setting {
    Setting {
        name,
        form,
        variables,
    }
}

#[rustfmt::skip]
const S3: &[Setting] = &[
    setting("endpoint", Form::Endpoint, &["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"]),
    setting("region", Form::Name, &["AWS_REGION", "AWS_DEFAULT_REGION"]),
    setting("access_key_id", Form::Key, &["AWS_ACCESS_KEY_ID"]),
    setting("secret_access_key", Form::Key, &["AWS_SECRET_ACCESS_KEY"]),
    setting("session_token", Form::Key, &["AWS_SESSION_TOKEN"]),
    setting("virtual_hosted_style_request", Form::Flag, &[]),
    setting("allow_http", Form::Flag, &[]),
    setting("credentials", Form::Source, &[]),
];

#[rustfmt::skip]
const GOOGLE: &[Setting] = &[
    setting("endpoint", Form::Endpoint, &[]),
    setting("service_account", Form::KeyFile, &["GOOGLE_SERVICE_ACCOUNT", "GOOGLE_APPLICATION_CREDENTIALS"]),
    setting("service_account_key", Form::KeyDocument, &["GOOGLE_SERVICE_ACCOUNT_KEY"]),
    setting("credentials", Form::Source, &[]),
];

#[rustfmt::skip]
const AZURE: &[Setting] = &[
    setting("endpoint", Form::Endpoint, &["AZURE_STORAGE_ENDPOINT"]),
    setting("account_name", Form::Name, &["AZURE_STORAGE_ACCOUNT_NAME", "AZURE_STORAGE_ACCOUNT"]),
    setting("account_key", Form::Key, &["AZURE_STORAGE_ACCOUNT_KEY", "AZURE_STORAGE_KEY"]),
    setting("sas_token", Form::Key, &["AZURE_STORAGE_SAS_TOKEN"]),
    setting("tenant_id", Form::Key, &["AZURE_TENANT_ID"]),
    setting("client_id", Form::Key, &["AZURE_CLIENT_ID"]),
    setting("client_secret", Form::Key, &["AZURE_CLIENT_SECRET"]),
    setting("credentials", Form::Source, &[]),
];

impl Cloud {
    pub fn of(scheme: &str) -> Result<Self, BucketError> {
        match scheme.to_ascii_lowercase().as_str() {
            "s3" | "s3a" => Ok(Self::S3),
            "gs" | "gcs" => Ok(Self::Google),
            "az" | "azure" => Ok(Self::Azure),
            _ => Err(BucketError::Scheme),
        }
    }

    pub fn scheme(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::Google => "gs",
            Self::Azure => "az",
        }
    }

    pub fn settings(self) -> &'static [Setting] {
        match self {
            Self::S3 => S3,
            Self::Google => GOOGLE,
            Self::Azure => AZURE,
        }
    }

    /// The sets of settings that make a whole key. With less, `object_store` would ask the
    /// cloud's metadata address.
    pub fn keys(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::S3 => &[&["access_key_id", "secret_access_key"]],
            Self::Google => &[&["service_account"], &["service_account_key"]],
            Self::Azure => &[
                &["account_key"],
                &["sas_token"],
                &["tenant_id", "client_id", "client_secret"],
            ],
        }
    }

    pub fn setting(self, name: &str) -> Result<&'static Setting, BucketError> {
        let name = name.trim().replace('-', "_");
        let is_named = |setting: &&Setting| {
            let mut names = setting.variables.iter().chain([&setting.name]);
            names.any(|known| known.eq_ignore_ascii_case(&name))
        };
        self.settings().iter().find(is_named).ok_or_else(|| {
            let known: Vec<_> = self.settings().iter().map(|known| known.name).collect();
            BucketError::UnknownSetting(known.join(", "))
        })
    }
}

impl Setting {
    pub fn is_credential(&self) -> bool {
        matches!(self.form, Form::Key | Form::KeyDocument | Form::KeyFile)
    }

    /// Gives the value in its one spelling. `object_store` panics on some that no header or
    /// request line can hold.
    pub fn check(&self, value: &str) -> Result<String, BucketError> {
        let value = value.trim();
        let one_of = |words: &[&str]| {
            let word = value.to_ascii_lowercase();
            words.contains(&word.as_str()).then_some(word)
        };
        let if_so = |is_good: bool| (is_good && !value.is_empty()).then(|| value.to_owned());
        let (checked, wanted) = match self.form {
            Form::Endpoint => (endpoint(value), "an address such as https://host:9000"),
            Form::Name => (if_so(is_name(value)), "letters, digits, dots and dashes"),
            Form::Flag => (one_of(&["true", "false"]), "true or false"),
            Form::Source => (
                one_of(&["environment", "instance", "none"]),
                "environment, instance or none",
            ),
            Form::Key => (
                if_so(value.bytes().all(|byte| byte.is_ascii_graphic())),
                "ASCII with no spaces",
            ),
            Form::KeyDocument => (if_so(value.starts_with('{')), "the key's JSON"),
            Form::KeyFile => (
                if_so(!value.contains('{') && (value.starts_with('/') || value.ends_with(".json"))),
                "the path of the key's file",
            ),
        };
        checked.ok_or(BucketError::Value(self.name, wanted))
    }
}

pub fn is_name(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.len() <= 255
        && text.chars().all(is_plain)
}

/// It is shown, so it may hold no password and no query.
fn endpoint(text: &str) -> Option<String> {
    let url = Url::parse(text).ok()?;
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:/[]".contains(c);
    let is_good = matches!(url.scheme(), "http" | "https") && url.as_str().chars().all(is_plain);
    is_good.then(|| url.as_str().trim_end_matches('/').to_owned())
}
