//! Where a member is: as its URL, and as the fields of a form.

use leptos::prelude::*;
use percent_encoding::percent_decode_str;

use crate::{
    address::{segment, split},
    components::{Field, choices},
};

/// A kind of member. Its fields, but for those of its path, are named as its URL's settings are.
struct Kind {
    scheme: &'static str,
    label: &'static str,
    fields: &'static [Input],
}

/// A name, a label, an example, and whether it is needed or secret.
struct Input(&'static str, &'static str, &'static str, Need);

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Required,
    Optional,
    Secret,
}

use Need::{Optional, Required, Secret};

const PREFIX: Input = Input(
    "prefix",
    later!("Folder in it"),
    later!("Optional"),
    Optional,
);
#[rustfmt::skip]
static KINDS: [Kind; 5] = [
    Kind { scheme: "file", label: later!("Disk"), fields: &[
        Input("whole", later!("Folder on the server"), "/mnt/disk2/tallyard", Required),
    ] },
    Kind { scheme: "s3", label: later!("S3, or a compatible store"), fields: &[
        Input("bucket", later!("Bucket"), "", Required),
        PREFIX,
        Input("endpoint", later!("Endpoint"), later!("Empty for Amazon's"), Optional),
        Input("region", later!("Region"), "us-east-1", Optional),
        Input("access_key_id", later!("Access key ID"), "", Secret),
        Input("secret_access_key", later!("Secret access key"), "", Secret),
    ] },
    Kind { scheme: "gs", label: "Google Cloud Storage", fields: &[
        Input("bucket", later!("Bucket"), "", Required),
        PREFIX,
        Input("service_account_key", later!("Service account key"), later!("Paste its JSON"), Secret),
    ] },
    Kind { scheme: "az", label: "Azure Blob Storage", fields: &[
        Input("bucket", later!("Container|Azure"), "", Required),
        PREFIX,
        Input("account_name", later!("Storage account"), "", Required),
        Input("endpoint", later!("Endpoint"), later!("Optional"), Optional),
        Input("account_key", later!("Account key"), "", Secret),
        Input("sas_token", later!("Or a SAS token"), "", Secret),
    ] },
    Kind { scheme: "url", label: later!("Any, by its URL"), fields: &[
        Input("whole", "URL", "s3://bucket/folder?credentials=instance", Secret),
    ] },
];
/// Settings that a new key takes the place of.
const KEY_SOURCES: [&str; 2] = ["credentials", "service_account"];

/// A member's URL, taken apart.
#[derive(Clone, Default)]
pub(super) struct Place {
    scheme: String,
    fields: Vec<(String, String)>,
}

impl Place {
    pub fn of(url: &str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or(("file", url));
        let (path, mut fields) = split(rest);
        let path = percent_decode_str(&path).decode_utf8_lossy().into_owned();
        if scheme == "file" {
            fields.push(("whole".into(), path));
        } else {
            let (bucket, prefix) = path.split_once('/').unwrap_or((&path, ""));
            fields.extend(
                [("bucket", bucket), ("prefix", prefix)].map(|(k, v)| (k.into(), v.into())),
            );
        }
        let scheme = scheme.to_owned();
        Self { scheme, fields }
    }

    /// One for each [`PlaceFields`] of a form, which each begin with the field `kind`.
    pub fn all_in(form: &[(String, String)]) -> Vec<Self> {
        let runs = form.chunk_by(|_, (name, _)| name != "kind");
        let place = |run: &[(String, String)]| {
            let ((_, scheme), fields) = run.split_first().filter(|(first, _)| first.0 == "kind")?;
            let (scheme, fields) = (scheme.clone(), fields.to_vec());
            Some(Self { scheme, fields })
        };
        runs.filter_map(place).collect()
    }

    pub fn is_disk(&self) -> bool {
        self.scheme == "file"
    }

    /// The URL without its settings, or a disk's folder.
    pub fn name(&self) -> String {
        self.path(str::to_owned)
    }

    pub fn host(&self) -> Option<String> {
        let mut names = ["endpoint", "account_name", "region"].into_iter();
        names.find_map(|name| Some(self.get(name).to_owned()).filter(|value| !value.is_empty()))
    }

    pub fn url(&self) -> String {
        let settings = self.fields.iter().filter_map(|(name, value)| {
            let is_setting = !["whole", "bucket", "prefix"].contains(&name.as_str());
            let value = segment(value.trim());
            (is_setting && !value.is_empty()).then(|| format!("{name}={value}"))
        });
        match settings.collect::<Vec<_>>().join("&") {
            query if query.is_empty() => self.path(segment),
            query => format!("{}?{query}", self.path(segment)),
        }
    }

    fn path(&self, spell: fn(&str) -> String) -> String {
        if matches!(&*self.scheme, "file" | "url") {
            return self.get("whole").to_owned();
        }
        // A bucket is often pasted with its scheme, and a folder with a slash at either end.
        let bucket = self.get("bucket").rsplit("://").next().unwrap_or_default();
        let parts = bucket.split('/').chain(self.get("prefix").split('/'));
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(spell).collect();
        format!("{}://{}", self.scheme, parts.join("/"))
    }

    fn get(&self, name: &str) -> &str {
        let field = self.fields.iter().find(|(own, _)| own == name);
        field.map_or("", |(_, value)| value.trim())
    }
}

#[component]
pub(super) fn PlaceFields(#[prop(optional)] from: Place) -> impl IntoView {
    let kind_of = |scheme: &str| KINDS.iter().find(|kind| kind.scheme == scheme);
    let chosen = RwSignal::new(kind_of(&from.scheme).unwrap_or(&KINDS[0]));
    let choose = move |event| chosen.set(kind_of(&event_target_value(&event)).unwrap_or(&KINDS[0]));
    let options = KINDS
        .iter()
        .map(|kind| (kind.scheme, t!(kind.label).to_owned()));
    let options = choices(options, move || chosen.get().scheme);
    // Keyed, or what was typed as a secret would stay in its element and show in the next kind's.
    let fields = move |kind: &'static Kind| {
        let from = Some(&from).filter(|from| from.scheme == kind.scheme);
        inputs(kind, &from.cloned().unwrap_or_default())
    };
    view! {
        <div class="place">
            <Field label=t!("Kind")><select name="kind" on:change=choose>{options}</select></Field>
            <For each=move || [chosen.get()] key=|kind| kind.scheme children=fields />
        </div>
    }
}

fn inputs(kind: &Kind, from: &Place) -> AnyView {
    let input = |&Input(name, label, example, need): &Input| {
        let value = from.get(name).to_owned();
        view! {
            <Field label=t!(label)>
                <input
                    type=if need == Secret { "password" } else { "text" }
                    name=name
                    value=value
                    placeholder=t!(example)
                    required=need == Required
                    autocomplete=if need == Secret { "new-password" } else { "off" }
                    autocapitalize="none"
                    spellcheck="false"
                />
            </Field>
        }
    };
    let unseen = from.fields.iter().filter(|(name, _)| {
        !KEY_SOURCES.contains(&name.as_str()) && kind.fields.iter().all(|field| field.0 != name)
    });
    let keep = |(name, value)| view! { <input type="hidden" name=name value=value /> };
    let shown = kind.fields.iter().map(input).collect_view();
    (shown, unseen.cloned().map(keep).collect_view()).into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(form: &str, expected: &[&str]) {
        let form: Vec<(String, String)> = serde_html_form::from_str(form).unwrap();
        let urls: Vec<_> = Place::all_in(&form).iter().map(Place::url).collect();
        assert_eq!(urls, expected);
    }

    #[test]
    fn a_form_gives_a_url_for_each_member() {
        check(
            "name=two&kind=file&whole=+/mnt/a+b+&kind=s3&bucket=s3://old/&prefix=/a+b/c/&region=\
             &secret_access_key=x%2By/z%26",
            &[
                "/mnt/a b",
                "s3://old/a%20b/c?secret_access_key=x%2By%2Fz%26",
            ],
        );
    }

    #[test]
    fn a_members_url_is_shown_without_its_settings() {
        assert_eq!(Place::of("file:///mnt/a%20b").name(), "/mnt/a b");
        let bucket = Place::of("s3://old/a%20b?endpoint=http://host:9000&region=eu");
        assert_eq!(bucket.name(), "s3://old/a b");
        assert_eq!(bucket.host().as_deref(), Some("http://host:9000"));
    }
}
