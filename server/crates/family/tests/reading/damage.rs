//! However a file is damaged, reading it gives an entry, and any family in that keeps its promises.

use std::{collections::HashSet, sync::LazyLock};

use proptest::{collection::vec, prelude::*, sample::Index, test_runner::RngSeed};

use super::*;

const PART_ATOM: &str = r#"<entry><category><term>门</term><scheme>adsk:revit:grouping</scheme></category>
<A:family><Host>Wall</Host><A:part><title>A &amp; B</title><W typeOfParameter="Length">2' - 6 1/8"</W>
<H displayName="Höhe" typeOfParameter="Länge" units="m">2,10</H></A:part></A:family></entry>"#;
const CATALOG: &str = "\u{feff},Width##LENGTH##INCHES, Größe##OTHER##\r\n\"2' 6\"\"\",30 1/8,木\r\n9 1/2\"\",\"1,200\",\r\n";

static CONTAINER: LazyLock<Vec<u8>> = LazyLock::new(|| simulate::revit_file(&door()));
static JSON: LazyLock<String> = LazyLock::new(|| serde_json::to_string(&door()).unwrap());
static ARCHIVE: LazyLock<Vec<u8>> =
    LazyLock::new(|| zipped([file("a/Tür.txt", CATALOG), file("b.json", &*JSON)]));

#[derive(Clone, Debug)]
enum Harm {
    Cut(Index),
    Set(Index, u8),
    Insert(Index, u8),
    Remove(Index),
}

fn harms() -> impl Strategy<Value = Vec<Harm>> {
    let byte = || {
        prop_oneof![
            any::<u8>(),
            0..8_u8,
            prop::sample::select(&b"\"',;#<>/\\[]{}\n\xfe\xff"[..])
        ]
    };
    let harm = prop_oneof![
        1 => any::<Index>().prop_map(Harm::Cut),
        10 => (any::<Index>(), byte()).prop_map(|(at, byte)| Harm::Set(at, byte)),
        1 => (any::<Index>(), byte()).prop_map(|(at, byte)| Harm::Insert(at, byte)),
        1 => any::<Index>().prop_map(Harm::Remove),
    ];
    vec(harm, 1..5)
}

fn harmed(bytes: impl AsRef<[u8]>, harms: &[Harm]) -> Vec<u8> {
    let mut bytes = bytes.as_ref().to_vec();
    for harm in harms {
        // A container is mostly padding, so harm goes where the content changes.
        let live: Vec<_> = (1..bytes.len())
            .filter(|&at| bytes[at] != bytes[at - 1])
            .collect();
        match *harm {
            _ if live.is_empty() => {}
            Harm::Cut(at) => bytes.truncate(*at.get(&live)),
            Harm::Set(at, byte) => bytes[*at.get(&live)] = byte,
            Harm::Insert(at, byte) => bytes.insert(*at.get(&live), byte),
            Harm::Remove(at) => drop(bytes.remove(*at.get(&live))),
        }
    }
    bytes
}

fn check(files: impl IntoIterator<Item = File>) {
    let entries = read(files);
    assert!(!entries.is_empty());
    for entry in entries {
        let (Content::Revit { family, .. } | Content::Json(family)) = entry.content else {
            continue;
        };
        assert!(!family.name.is_empty());
        assert!(!format!("{}{}", family.collection, family.name).contains(char::is_control));
        assert!(family.collection.split('/').all(|folder| folder != ".."));
        let mut types = HashSet::new();
        for each in &family.types {
            assert!(types.insert(&each.name));
            let mut names = HashSet::new();
            for Parameter {
                name, kind, number, ..
            } in &each.parameters
            {
                assert!(names.insert(name));
                assert!(number.is_none_or(|number| number.is_finite() && kind.is_numeric()));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn containers(harms in harms()) {
        check([file("A.rfa", harmed(&*CONTAINER, &harms))]);
    }

    #[test]
    fn xml(harms in harms()) {
        check([file("A.rfa", simulate::compound_file(&[("PartAtom", &harmed(PART_ATOM, &harms))]))]);
    }

    #[test]
    fn catalogs(harms in harms()) {
        check([file("A.rfa", &*CONTAINER), file("A.txt", harmed(CATALOG, &harms))]);
    }

    #[test]
    fn json(harms in harms()) {
        check([file("a.json", harmed(format!("[{0}, {0}]", *JSON), &harms))]);
        check([file("a.jsonl", harmed(format!("{0}\n{0}\n", *JSON), &harms))]);
    }

    #[test]
    fn archives(harms in harms()) {
        check([file("a.zip", harmed(&*ARCHIVE, &harms))]);
    }

    #[test]
    fn paths(path in "[a./\\\\: \\x00\\x1b\u{308}门]{0,10}") {
        check([file(&format!("{path}.rfa"), &*CONTAINER)]);
    }
}
