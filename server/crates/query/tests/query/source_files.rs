use std::{fs, os::unix::fs::symlink, path::Path, sync::Arc, time::Duration};

use datafusion::{
    arrow::array::{ArrayRef, Float64Array, Int32Array, RecordBatch, StringArray},
    parquet::arrow::ArrowWriter,
};
use object_store::ObjectStoreExt;
use query::Limits;
use serde_json::json;
use store::Bucket;
use tempfile::TempDir;

use crate::{
    fixture::Fixture,
    shared::servers::{
        postgres::{PASSWORD, Postgres},
        s3::{ACCESS_KEY, S3, SECRET_KEY},
    },
};

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn parquet(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let rows = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), None).unwrap();
    writer.write(&rows).unwrap();
    writer.into_inner().unwrap()
}

fn texts(texts: &[&str]) -> ArrayRef {
    Arc::new(StringArray::from(texts.to_vec()))
}

async fn with_source() -> (Fixture, TempDir) {
    let (fixture, folder) = (
        Fixture::empty(Limits::default()).await,
        TempDir::new().unwrap(),
    );
    let path = folder.path().to_str().unwrap();
    fixture.add_source("drop", path).await.unwrap();
    (fixture, folder)
}

#[tokio::test]
async fn a_folder_is_the_union_of_its_files_as_they_are_now() {
    let (fixture, folder) = with_source().await;
    let put = |name, bytes: &[u8]| write(folder.path(), name, bytes);
    put("Price Lists/a.csv", b"Part,Price\n1.50,2\n");
    put("Price Lists/_SUCCESS.json", b"{");
    put("Price Lists/notes.txt", b"x");
    let all = "SELECT * FROM drop.price_lists ORDER BY price";
    assert_eq!(fixture.rows(all).await, json!([[1.5, 2]]));

    put("Price Lists/b/c.CSV", b"PRICE;PART;Stock\n3,5;007;\n");
    put(
        "Price Lists/d.jsonl",
        br#"{"part": 9, "price": 4, "stock": 1}"#,
    );
    let price: ArrayRef = Arc::new(Int32Array::from(vec![5]));
    put(
        "Price Lists/e.parquet",
        &parquet(vec![("price", price), ("maker", texts(&["M"]))]),
    );
    let expected = json!([
        ["1.50", 2.0, null, null],
        ["007", 3.5, null, null],
        ["9", 4.0, 1, null],
        [null, 5.0, null, "M"],
    ]);
    assert_eq!(fixture.rows(all).await, expected);
    let counted = "SELECT count(*) FROM drop.price_lists";
    assert_eq!(fixture.rows(counted).await, json!([[4]]));
    let filtered = "SELECT maker FROM drop.price_lists WHERE price > 4.5 AND part IS NULL";
    assert_eq!(fixture.rows(filtered).await, json!([["M"]]));

    put("Price Lists/f.parquet", b"this is not Parquet");
    let refusal = fixture.refusal(all).await;
    assert!(
        refusal.starts_with("The source drop cannot be read: Price Lists/f.parquet: "),
        "{refusal}"
    );
}

#[tokio::test]
async fn an_answer_warns_of_a_files_doubtful_rows() {
    let (fixture, folder) = with_source().await;
    write(
        folder.path(),
        "clean.csv",
        "Title\n\nx,p,q\nA,1,1\nB,,\nC,2,2",
    );
    assert_eq!(
        fixture.sql("SELECT * FROM drop.clean").await.warnings,
        [""; 0]
    );
    write(folder.path(), "summed.csv", "x,p\nA,1\nB,2\nTotal,3");
    let answer = fixture.sql("SELECT sum(p) FROM drop.summed").await;
    assert_eq!(json!(answer.rows), json!([[6]]));
    let warning =
        r#"In drop, summed.csv: Line 4 looks like a total, but counts as a row: "Total"."#;
    assert_eq!(answer.warnings, [warning]);
    write(folder.path(), "new.csv", "");
    let refusal = fixture.refusal("SELECT * FROM drop.new").await;
    assert!(refusal.ends_with("new.csv is empty."), "{refusal}");
}

#[tokio::test]
async fn nested_json_is_queried_and_late_fields_are_found() {
    let (fixture, folder) = with_source().await;
    let usual = r#"{"id": 1, "maker": {"name": "A"}, "lines": [], "odd": 1}"#.repeat(1500);
    let last = r#"{"id": 2, "maker": {"city": "Bern"}, "lines": [{"n": 2}, {"n": 0.5}], "odd": {"a": [1]}}"#;
    write(folder.path(), "orders/a.json", usual + last);
    write(
        folder.path(),
        "orders/b.json",
        r#"[{"id": 3, "maker": {"zip": 7}}]"#,
    );
    let fields = "SELECT id, maker.city, maker['zip'], lines[2]['n'], odd FROM drop.orders WHERE id > 1 ORDER BY id";
    let expected = json!([
        [2, "Bern", null, 0.5, r#"{"a":[1]}"#],
        [3, null, 7, null, null]
    ]);
    assert_eq!(fixture.rows(fields).await, expected);
    assert_eq!(
        fixture
            .rows("SELECT maker FROM drop.orders WHERE id = 2")
            .await,
        json!([[r#"{"name":null,"city":"Bern","zip":null}"#]])
    );
    let lines = "SELECT sum(line['n']) FROM (SELECT unnest(lines) AS line FROM drop.orders)";
    assert_eq!(fixture.rows(lines).await, json!([[2.5]]));
}

#[tokio::test]
async fn an_object_around_a_files_records_is_unwrapped() {
    let (fixture, folder) = with_source().await;
    let put = |name, json: &str| write(folder.path(), name, json);
    let prices = r#"[{"code": "A", "net": 2}, {"code": "B", "net": 3, "currency": "CHF"}]"#;
    let wrapped = format!(r#"{{"currency": "EUR", "errors": [], "prices": {prices}}}"#);
    put("flat.json", &wrapped);
    put(
        "deep.json",
        &format!(r#"{{"ok": true, "data": {wrapped}}}"#),
    );
    for table in ["flat", "deep"] {
        let all = format!("SELECT code, net, currency FROM drop.{table} ORDER BY 1");
        let expected = json!([["A", 2, "EUR"], ["B", 3, "CHF"]]);
        assert_eq!(fixture.rows(&all).await, expected, "{table}");
    }

    put("folder/a.json", &wrapped);
    put("lines.jsonl", &wrapped);
    put(
        "two.json",
        &format!(r#"{{"old": {prices}, "prices": {prices}}}"#),
    );
    for table in ["folder", "lines", "two"] {
        let whole = format!("SELECT prices[2]['net'] FROM drop.{table}");
        assert_eq!(fixture.rows(&whole).await, json!([[3]]), "{table}");
    }

    let rows = vec![format!(r#"{{"note": "{}"}}"#, "x".repeat(9000)); 1000];
    let large = format!(r#"{{"rows": [{}]}}"#, rows.join(","));
    put("large.json", &large);
    let counted = fixture.rows("SELECT count(note) FROM drop.large").await;
    assert_eq!(counted, json!([[1000]]));
    put("folder/b.json", &large);
    let refusal = fixture.refusal("SELECT * FROM drop.folder").await;
    assert!(
        refusal.contains("folder/b.json: A record is larger than the limit of 8 MB"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_sources_names_are_not_taken_for_the_librarys() {
    const FIXED: &str = "family_id family category type_id type_name";
    let (fixture, folder) = (Fixture::joinery().await, TempDir::new().unwrap());
    let record = r#"{"Code": "A2", "Width": 950, "type_name": "Wide"}"#;
    write(folder.path(), "types.json", record);
    let path = folder.path().to_str().unwrap();
    fixture.add_source("erp", path).await.unwrap();

    let alone = r#"SELECT * FROM erp.types WHERE "Width" > 900"#;
    let alone = fixture.sql(alone).await;
    assert_eq!(json!(alone.rows), json!([["A2", 950, "Wide"]]));
    assert_eq!(alone.warnings, [""; 0]);

    let on = r#"FROM types t JOIN erp.types ON t."Code" = erp.types."Code" WHERE t."Width" > 0"#;
    let all = format!("{FIXED} Code Width type_name");
    for (text, expected) in [
        (format!("SELECT * {on}"), &*all),
        (format!("SELECT t.*, erp.types.* {on}"), &all),
        (
            r#"SELECT * FROM types JOIN erp.types e USING ("Code")"#.into(),
            &all,
        ),
        (
            r#"SELECT * FROM types JOIN erp.types e USING (TYPE_NAME) WHERE e."Width" > 0"#.into(),
            &format!("{FIXED} Code Width"),
        ),
    ] {
        let answer = fixture.sql(&text).await;
        let names: Vec<_> = answer.columns.iter().map(|it| &*it.name).collect();
        assert_eq!(
            (&*names.join(" "), answer.rows.len()),
            (expected, 1),
            "{text}"
        );
    }
}

#[tokio::test]
async fn sql_reaches_only_what_was_registered() {
    let (fixture, folder) = with_source().await;
    let outside = TempDir::new().unwrap();
    write(outside.path(), "pay.csv", "name\nx");
    write(folder.path(), "open/a.csv", "name\ny");
    let (secret, catalog) = (
        outside.path().join("pay.csv"),
        fixture.data().join("catalog.sqlite"),
    );
    symlink(&secret, folder.path().join("link.csv")).unwrap();
    symlink(outside.path(), folder.path().join("open/more")).unwrap();
    symlink(&catalog, folder.path().join("catalog.csv")).unwrap();
    let status = fixture.engine.sources().test("drop").await.unwrap();
    assert_eq!(status.tables, ["open"]);
    assert_eq!(
        fixture.rows("SELECT * FROM drop.open").await,
        json!([["y"]])
    );
    for table in [
        format!("'{}'", secret.display()),
        format!("drop.\"{}\"", secret.display()),
        "drop.\"../pay.csv\"".to_owned(),
        "other.users".to_owned(),
        "information_schema.tables".to_owned(),
    ] {
        let refusal = fixture.refusal(&format!("SELECT * FROM {table}")).await;
        assert!(refusal.starts_with("There is no"), "{refusal}");
    }

    let (data, copy) = (fixture.data(), outside.path().join("copy.db"));
    symlink(&data, outside.path().join("data")).unwrap();
    let vacuum = sqlx::query("VACUUM INTO $1").bind(copy.to_str().unwrap());
    vacuum
        .execute(fixture.library.catalog().pool())
        .await
        .unwrap();
    let own = [
        &catalog,
        &data,
        &data.join("segments"),
        &data.join(".."),
        &outside.path().join("data"),
        &copy,
    ];
    for path in own {
        let refusal = fixture
            .add_source("own", path.to_str().unwrap())
            .await
            .unwrap_err();
        assert!(refusal.contains("which no query may read"), "{refusal}");
    }
    fixture
        .add_source("one", secret.to_str().unwrap())
        .await
        .unwrap();
    assert_eq!(fixture.rows("SELECT * FROM one.pay").await, json!([["x"]]));
}

#[tokio::test]
async fn one_statement_joins_the_library_with_postgresql_and_parquet_on_s3() {
    let fixture = Fixture::joinery().await;
    let (postgres, mut s3) = (Postgres::start(&["erp"]), S3::start(&["lake"]));
    postgres.execute(
        "erp",
        "CREATE TABLE stock (code text, on_hand int); INSERT INTO stock VALUES ('A1', 4), ('A2', 10)",
    );
    let endpoint = s3.endpoint();
    let url = |secret: &str| {
        format!(
            "s3://lake/lists?endpoint={endpoint}&access_key_id={ACCESS_KEY}&secret_access_key={secret}"
        )
    };
    let store = url(SECRET_KEY)
        .parse::<Bucket>()
        .unwrap()
        .connect(Duration::from_secs(60));
    let prices: ArrayRef = Arc::new(Float64Array::from(vec![100.0, 149.5]));
    let file = parquet(vec![("code", texts(&["A1", "A2"])), ("price", prices)]);
    store
        .unwrap()
        .put(&"prices.parquet".into(), file.into())
        .await
        .unwrap();

    let wrong_password = postgres.url("erp").replace(PASSWORD, "wrong/se#cr@et");
    let mut said = fixture
        .add_source("lake", &url("wrong-secret"))
        .await
        .unwrap_err();
    said += &fixture
        .add_source("erp", &wrong_password)
        .await
        .unwrap_err();
    assert!(
        said.contains("403") && said.contains("password authentication failed"),
        "{said}"
    );
    fixture.add_source("lake", &url(SECRET_KEY)).await.unwrap();
    fixture
        .add_source("erp", &postgres.url("erp"))
        .await
        .unwrap();

    let joined = r#"SELECT types.type_name, price * on_hand FROM types
        JOIN lake.prices ON prices.code = "Code" JOIN erp.stock ON stock.code = "Code"
        LEFT JOIN items USING (type_id) WHERE "Width" >= inch(36) AND epc IS NULL"#;
    assert_eq!(fixture.rows(joined).await, json!([["Wide", 1495.0]]));
    said += &format!(
        "{:?}",
        fixture.sql(&format!("EXPLAIN VERBOSE {joined}")).await
    );

    postgres.stop();
    let refusal = fixture.refusal(joined).await;
    assert!(
        refusal.starts_with("The source erp cannot be read"),
        "{refusal}"
    );
    assert_eq!(
        fixture.rows("SELECT count(*) FROM lake.prices").await,
        json!([[2]])
    );
    s3.stop();
    postgres.restart();
    let refusal = refusal + &fixture.refusal(joined).await;
    assert!(
        refusal.contains("The source lake cannot be read"),
        "{refusal}"
    );
    assert_eq!(
        fixture.rows("SELECT count(*) FROM erp.stock").await,
        json!([[2]])
    );

    let (sources, schemas) = (
        fixture.engine.sources().list().await,
        fixture.engine.schemas().await,
    );
    said += &format!("{refusal} {sources:?} {schemas:?}");
    for secret in [
        SECRET_KEY,
        ACCESS_KEY,
        PASSWORD,
        "wrong-secret",
        "wrong/se",
        "cr@et",
    ] {
        assert!(!said.contains(secret), "{secret} in {said}");
    }
}
