//! What is on a member, read as another tool would read it.

use std::fs;

use bytes::Bytes;
use family::{Content, Entry};
use library::{Outline, Pack, PackError};
use model::family::{Family, FamilyType, Parameter, Picture};
use serde_json::{Value, json};
use store::Checksum;

use crate::fixture::*;

fn lines(pack: &[u8]) -> Vec<Value> {
    let text = String::from_utf8(zstd::decode_all(pack).unwrap()).unwrap();
    let lines = text.lines().map(serde_json::from_str);
    lines.map(Result::unwrap).collect()
}

async fn store_all(library: &Fixture, families: &[Family]) {
    let entries = families.iter().map(|family| Entry {
        file: family.name.clone(),
        content: Content::Json(family.clone()),
    });
    let entries: Vec<_> = entries.collect();
    let results = library.upload(AUTHOR, entries.into_iter()).await.unwrap();
    assert_eq!(results.len(), families.len());
    let records = library.records().await;
    for ((result, record), sent) in results.iter().zip(records).zip(families) {
        assert_eq!(result.id, Some(record.id));
        assert!(record.family.as_ref() == Some(sent), "{}", sent.name);
        assert!(library.current(record.id).await == *sent, "{}", sent.name);
    }
}

fn described(name: String, description: String) -> Family {
    let parameters = vec![Parameter {
        name: "Description".into(),
        value: description,
        ..Parameter::default()
    }];
    Family {
        types: vec![FamilyType {
            name: name.clone(),
            parameters,
        }],
        name,
        ..Family::default()
    }
}

#[tokio::test]
async fn a_member_alone_tells_the_whole_history() {
    let library = Fixture::new().await;
    let sent = [revit("doors/A.rfa", 900)];
    let id = library.create(&sent).await;
    library.retire("admin", id).await.unwrap();
    let stored = library.family(id, None).await.unwrap();
    let time = library.revisions(id).await.unwrap().revisions[0].time;

    let objects = objects_on(&library.member("b"));
    let [(file_key, file), (first_key, first), (_, second)] = &objects[..] else {
        panic!("expected a file and two packs");
    };
    let hash = Checksum::of(file).to_string();
    assert_eq!(
        *file_key,
        format!("v1/files/{hash:.2}/0000000000000001-{hash}")
    );
    assert_eq!(*file, sent[0].bytes);
    let pack_hash = Checksum::of(first);
    assert_eq!(
        *first_key,
        format!("v1/packs/0000000000000001-{pack_hash}.jsonl.zst")
    );

    let header = json!({"format": "tallyard-pack", "version": 1});
    let upload = json!({
        "sequence": 1, "id": "1", "revision": 1, "author": AUTHOR, "time": time,
        "action": "upload", "family": stored.family,
        "original": {"name": "A.rfa", "size_bytes": file.len(), "blake3": hash},
    });
    assert_eq!(lines(first), [header, upload]);
    assert_eq!(lines(second)[0]["follows"], 1);
    let retire = &lines(second)[1];
    let expected = json!({
        "sequence": 2, "id": "1", "revision": 1, "author": "admin", "time": retire["time"],
        "action": "retire",
    });
    assert_eq!(*retire, expected);
}

#[tokio::test]
async fn every_field_and_any_text_comes_back() {
    let library = Fixture::new().await;
    let text = "\"}\n{\r\u{2028}\\ $1 {} 门 '); --".to_owned();
    let picture = Picture::new([Picture::PNG_SIGNATURE, b"\0\xff"].concat());
    let family = Family {
        collection: text.clone(),
        template: true,
        category: Some(text.clone()),
        omniclass: Some("23.30.10.00".into()),
        host: Some("Wall".into()),
        revit_version: Some(2024),
        warnings: vec![text.clone()],
        thumbnail: picture.clone(),
        ..described(text.clone(), text)
    };
    store_all(&library, &[family]).await;
    let id = library.records().await[0].id;
    assert_eq!(library.thumbnail(id, None).await.ok(), picture);
}

#[tokio::test]
async fn a_large_upload_spans_frames_and_packs() {
    let library = Fixture::new().await;
    let families = (0..600).map(|n| described(format!("F{n}"), "x".repeat(n * 100)));
    store_all(&library, &families.collect::<Vec<_>>()).await;

    let packs = library.packs(0, 100).await.unwrap();
    assert!(packs.len() > 1);
    for pack in packs {
        let bytes = fs::read(library.member("a").join(pack.key.as_str())).unwrap();
        let text = zstd::decode_all(&bytes[..]).unwrap();
        assert_eq!(text.len() as u64, pack.json_bytes);
        assert_eq!(lines(&bytes).len() as u32, 1 + pack.records);
        assert!(pack.json_bytes < 17_000_000);
    }
}

#[test]
fn a_newer_pack_is_refused_by_its_version() {
    let header = br#"{"format": "tallyard-pack", "version": 2, "more": true}"#;
    let error = Pack::new(zstd::bulk::compress(header, 1).unwrap().into()).unwrap_err();
    assert!(matches!(error, PackError::Newer(2)));
    assert!(error.to_string().contains("newer release"));
}

#[tokio::test]
async fn a_pack_cut_within_a_frame_is_an_error() {
    let library = Fixture::new().await;
    library.create(&[json_lines(&[door("A", 900)])]).await;
    let (_, whole) = &objects_on(&library.member("a"))[0];
    let header_end = zstd::zstd_safe::find_frame_compressed_size(whole).unwrap();
    for length in (0..whole.len()).filter(|&length| length != header_end) {
        let cut = Bytes::copy_from_slice(&whole[..length]);
        assert!(Outline::of(cut.clone()).is_err(), "cut to {length} bytes");
        let frames = Pack::new(cut).and_then(|pack| pack.frames().collect::<Result<Vec<_>, _>>());
        assert!(frames.is_err(), "cut to {length} bytes");
    }
}
