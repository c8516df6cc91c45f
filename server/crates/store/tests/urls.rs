//! Buckets' URLs as admins type them. Nothing here sends a request.

use std::time::Duration;

use store::{Bucket, shown};

const SECRET: &str = "sEcReT+a/b=";

#[test]
fn each_spelling_of_a_url_gives_the_same_bucket_and_shows_no_key() {
    let endpoint = "endpoint=http://127.0.0.1:9";
    let spellings = [
        format!("s3://b/x/y?{endpoint}&access_key_id=ID&secret_access_key={SECRET}"),
        format!(" S3://b/x/y/?AWS_ACCESS_KEY_ID=ID&{endpoint}/&Secret-Access-Key={SECRET}& "),
        format!("s3://ID:{SECRET}@b/x/y?aws_endpoint_url=http%3A%2F%2F127.0.0.1%3A9"),
        format!("s3://ID:sEcReT%2Ba%2Fb%3D@b/x/y?{endpoint}"),
    ];
    let first: Bucket = spellings[0].parse().unwrap();
    assert_eq!(first.with_keys().parse(), Ok(first.clone()));
    for url in spellings {
        let bucket: Bucket = url.parse().unwrap();
        assert_eq!(bucket.with_keys(), first.with_keys());
        for text in [bucket.to_string(), format!("{bucket:?}"), shown(&url)] {
            assert_eq!(text, format!("s3://b/x/y?{endpoint}"));
        }
    }
}

#[test]
fn a_slip_is_named_and_no_secret_is_repeated() {
    let cases = [
        (
            "https://host/b?secret_access_key=sEcReT",
            "starts with s3://",
        ),
        ("s3:/b?secret_access_key=sEcReT", "starts with s3://"),
        ("s3://ID:sEcReT", "names no bucket"),
        ("s3://b/p;secret_access_key=sEcReT", "question mark"),
        ("s3://b/p%3FAWS_SECRET_ACCESS_KEY=sEcReT", "question mark"),
        ("gs://b?service_account=eyJsEcReT", "path"),
        ("s3://sEcReT@b", "KEY_ID:SECRET"),
        ("s3://b/x&secret_access_key=sEcReT", "question mark"),
        (
            "s3://b/x/secret_access_key=sEcReT&region=r",
            "question mark",
        ),
        ("s3://b?access_key_id=ID&sEcReT", "unknown setting"),
        ("s3://b?endpoint=http://ID:sEcReT@host", "endpoint must be"),
        ("s3://b?endpoint=host:9000", "endpoint must be"),
        ("s3://b?access_key_id=sEcReT%0Ax", "no spaces"),
        ("s3://b?region=a&region=b", "region twice"),
        ("s3://b?secret_access_key=sEcReT", "has no key"),
        ("s3://b", "has no key"),
        ("gs://b", "has no key"),
        (r#"gs://b?service_account={"private_key":"sEcReT"}"#, "path"),
        (
            r#"gs://b?service_account_key={"x":"sEcReT"}"#,
            "cannot be read",
        ),
        ("az://c?account_key=sEcReT", "account_name must be"),
        ("az://c?account_name=a&client_secret=sEcReT", "has no key"),
        (
            "az://c?account_name=a&account_key=sEcReT!",
            "cannot be read",
        ),
    ];
    for (url, words) in cases {
        let connect = |bucket: Bucket| bucket.connect(Duration::from_secs(1));
        let error = url.parse().and_then(connect).unwrap_err().to_string();
        assert!(error.contains(words), "{url}: {error}");
        assert!(!error.contains("sEcReT") && !shown(url).contains("sEcReT"));
    }
}

#[test]
fn a_servers_answer_is_cut_down_to_its_status_and_code() {
    let bucket: Bucket = format!("s3://KEYID:{SECRET}@b").parse().unwrap();
    let explain = |answer: &str| {
        let (store, source) = ("S3", answer.into());
        bucket.explain(&object_store::Error::Generic { store, source })
    };
    let refusal = "Server returned non-2xx status code: 403 Forbidden: <Error>\
                   <Code>InvalidAccessKeyId</Code><AWSAccessKeyId>KEYID</AWSAccessKeyId></Error>";
    let words = "the server answered 403 Forbidden (InvalidAccessKeyId)";
    assert_eq!(explain(refusal), words);
    assert_eq!(explain("no sEcReT%2Ba%2Fb%3D for KEYID"), "no … for …");
}
