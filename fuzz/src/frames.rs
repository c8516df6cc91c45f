//! What comes compressed. The input is the content, since few changes to a frame leave it whole.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, DictionaryArray, Float64Array, RecordBatch, StringViewArray},
    datatypes::Int32Type,
    ipc::writer::StreamWriter,
};
use library::Outline;
use warehouse::Part;

use crate::{Target, texts};

/// Its first line is the header, which has a frame to itself.
pub const PACK: Target = Target {
    name: "pack",
    run: |lines| {
        let frames = lines.splitn(2, |&byte| byte == b'\n').flat_map(frame);
        Outline::of(Vec::from_iter(frames).into()).is_ok()
    },
    seeds: || {
        texts(&[concat!(
            r#"{"format":"tallyard-pack","version":1,"follows":4}"#,
            "\n",
            r#"{"sequence":5,"id":"5","revision":1,"author":"a","time":"2026-05-14T08:00:00Z","action":"upload","#,
            r#""family":{"name":"Door","collection":"Doors","types":[{"name":"900","parameters":[{"name":"Width","kind":"length","value":"900","number":0.9}]}]}}"#,
            "\n",
            r#"{"sequence":6,"id":"5","revision":1,"author":"a","time":"2026-05-14T08:00:01Z","action":"retire"}"#,
        )])
    },
};

/// Another server's share of a query's answer.
pub const ROWS: Target = Target {
    name: "rows",
    run: |stream| {
        let on_the_wire = postcard::to_stdvec(&frame(stream)).unwrap();
        let part: Part = postcard::from_bytes(&on_the_wire).unwrap();
        part.open().is_ok()
    },
    seeds: || {
        let zones = DictionaryArray::<Int32Type>::from_iter(["dock", "dock"]);
        let columns: [(_, ArrayRef); 3] = [
            (
                "epc",
                Arc::new(StringViewArray::from(vec![
                    "01",
                    "3034257BF7194E4000001A85",
                ])),
            ),
            ("zone", Arc::new(zones)),
            (
                "confidence",
                Arc::new(Float64Array::from(vec![Some(0.5), None])),
            ),
        ];
        let batch = RecordBatch::try_from_iter(columns).unwrap();
        let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
        writer.write(&batch).unwrap();
        vec![writer.into_inner().unwrap()]
    },
};

fn frame(content: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(content, 1).unwrap()
}
