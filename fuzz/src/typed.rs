//! What people type into a field or an address.

use model::sql::tokens::{tokens, written};
use query::Location;
use warehouse::epcis;

use crate::{Target, texts};

pub const SQL_WORDS: Target = Target {
    name: "sql-words",
    run: |bytes| {
        let sql = String::from_utf8_lossy(bytes);
        assert_eq!(String::from_iter(tokens(&sql).map(|it| it.text)), sql);
        for name in tokens(&sql).filter_map(|token| token.name()) {
            let again = Vec::from_iter(tokens(&written(&name)).map(|token| token.name()));
            assert_eq!(again, [Some(name)]);
        }
        true
    },
    seeds: || texts(&["select t.\"宽\"\"度\", 'it''s' /* a */ 1.5 -- b\nFROM \"open"]),
};

/// Of a source. A bucket's is also that of a storage member. Nothing is connected to.
pub const LOCATION: Target = Target {
    name: "location",
    run: |bytes| {
        let location = String::from_utf8_lossy(bytes).parse::<Location>();
        location.map(|it| it.to_string()).is_ok()
    },
    seeds: || {
        texts(&[
            "s3://id:se%2Fcret@bucket/a/b?endpoint=http://127.0.0.1:9000&region=eu-west-1",
            "az://container/a?account_name=name&account_key=a2V5",
            "postgres://user:p@ss@127.0.0.1:5432/prices?sslmode=disable",
            "file:///srv/prices.db",
        ])
    },
};

pub const EPCIS_FILTERS: Target = Target {
    name: "epcis-filters",
    run: |bytes| {
        let fields = Vec::from_iter(url::form_urlencoded::parse(bytes).into_owned());
        epcis::Query::parse(&fields).is_ok()
    },
    seeds: || {
        texts(&[
            "MATCH_epc=urn:epc:idpat:sgtin:0614141.*.*|3034257BF7194E4000001A85&perPage=5",
            "GE_eventTime=2026-05-14T08:00:00.0005+02:00&eventType=ObjectEvent&EQ_bizStep=cbv:BizStep-packing",
        ])
    },
};
