//! From a bucket's settings to its client.

use std::{sync::Arc, time::Duration};

use object_store::{
    BackoffConfig, ClientOptions, ObjectStore, RetryConfig, StaticCredentialProvider,
    aws::AmazonS3Builder,
    azure::MicrosoftAzureBuilder,
    gcp::{GcpCredential, GoogleCloudStorageBuilder},
    prefix::PrefixStore,
};

use super::{Bucket, BucketError, settings::Cloud};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
/// Enough for a dropped connection or a busy moment. By default a dead server takes minutes.
const RETRY: RetryConfig = RetryConfig {
    backoff: BackoffConfig {
        init_backoff: Duration::from_millis(100),
        max_backoff: Duration::from_secs(1),
        base: 2.0,
    },
    max_retries: 2,
    retry_timeout: Duration::from_secs(10),
};

impl Bucket {
    /// A client whose paths start at the prefix. `timeout` covers one request, with its body.
    /// Nothing is sent yet.
    pub fn connect(&self, timeout: Duration) -> Result<Arc<dyn ObjectStore>, BucketError> {
        let bucket = match self.get("credentials") {
            Some("environment" | "instance") => self.clone().or_environment()?,
            _ => self.clone(),
        };
        bucket.check_key()?;
        // A client's own complaint may quote the key that it could not read.
        let client = bucket.client(timeout).map_err(|_| BucketError::BadKey)?;
        Ok(Arc::new(PrefixStore::new(client, self.prefix.clone())))
    }

    fn check_key(&self) -> Result<(), BucketError> {
        if self.cloud == Cloud::Azure && self.get("account_name").is_none() {
            return Err(BucketError::Value("account_name", "given"));
        }
        let keys = self.cloud.keys();
        let is_whole = |key: &&[&str]| key.iter().all(|name| self.get(name).is_some());
        if keys.iter().any(is_whole) || matches!(self.get("credentials"), Some("instance" | "none"))
        {
            return Ok(());
        }
        let keys: Vec<_> = keys.iter().map(|key| key.join(" and ")).collect();
        Err(BucketError::NoKey(keys.join(", or ")))
    }

    fn client(&self, timeout: Duration) -> object_store::Result<Arc<dyn ObjectStore>> {
        let is_plain = |endpoint: &str| endpoint.starts_with("http://");
        let options = ClientOptions::new()
            .with_timeout(timeout)
            .with_connect_timeout(CONNECT_TIMEOUT)
            .with_allow_http(self.get("endpoint").is_some_and(is_plain));
        let is_instance = self.get("credentials") == Some("instance");
        let is_public = self.get("credentials") == Some("none");
        let settings = self.settings.iter();
        let settings = settings.map(|(setting, value)| (setting.name, value));
        let settings = settings.filter(|(name, _)| *name != "credentials");

        // The three builders have the same methods, but no trait in common.
        macro_rules! configured {
            ($builder:ty, $endpoint:literal) => {{
                let mut builder = match is_instance {
                    true => <$builder>::from_env(),
                    false => <$builder>::new(),
                };
                builder = builder.with_client_options(options).with_retry(RETRY);
                for (name, value) in settings {
                    let name = if name == "endpoint" { $endpoint } else { name };
                    builder = builder.with_config(name.parse()?, value);
                }
                builder.with_skip_signature(is_public)
            }};
        }
        Ok(match self.cloud {
            Cloud::S3 => {
                let builder = configured!(AmazonS3Builder, "aws_endpoint_url_s3");
                Arc::new(builder.with_bucket_name(&self.name).build()?)
            }
            Cloud::Google => {
                let mut builder = configured!(GoogleCloudStorageBuilder, "base_url");
                if is_public {
                    // Or the builder would read this machine's default credentials.
                    let bearer = String::new();
                    let nobody = StaticCredentialProvider::new(GcpCredential { bearer });
                    builder = builder.with_credentials(Arc::new(nobody));
                }
                Arc::new(builder.with_bucket_name(&self.name).build()?)
            }
            Cloud::Azure => {
                let builder = configured!(MicrosoftAzureBuilder, "endpoint");
                Arc::new(builder.with_container_name(&self.name).build()?)
            }
        })
    }
}
