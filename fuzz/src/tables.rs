//! The other files that librarians send.

use family::{schedule, shared};
use model::source::SheetOptions;
use query::sheet::{self, Reading};
use zip::CompressionMethod;

use crate::{Target, texts, zipped};

pub const SHARED_PARAMETERS: Target = Target {
    name: "shared-parameters",
    run: |bytes| {
        let Ok((file, _)) = shared::read(bytes) else {
            return false;
        };
        if !file.parameters.is_empty() {
            let (again, receipt) = shared::read(&shared::write(&file)).unwrap();
            assert_eq!(again.parameters, file.parameters, "{receipt:?}");
        }
        true
    },
    seeds: || {
        texts(&[
            "# A note\n*META\tVERSION\tMINVERSION\nMETA\t2\t1\n*GROUP\tID\tNAME\nGROUP\t1\tTüren\n\
            *PARAM\tGUID\tNAME\tDATATYPE\tDATACATEGORY\tGROUP\tVISIBLE\tDESCRIPTION\tUSERMODIFIABLE\n\
            PARAM\t0a000000-0000-4000-8000-000000000001\tClear Width\tLENGTH\t\t1\t1\tLeaf to stop\t0\n\
            PARAM\t0a000000-0000-4000-8000-000000000002\t把手\tFAMILYTYPE\t-2000023\t1\t0\t\t1\n",
        ])
    },
};

pub const SCHEDULE: Target = Target {
    name: "schedule",
    run: |bytes| schedule::read(bytes).is_ok(),
    seeds: || {
        texts(&[
            "\"Doors\"\t\"\"\n\"Family and Type\"\t\"Count\"\n\"Flush: 900\"\t\"3\"\n\"Grand total: 3\"\t\"3\"\n",
            "Family;Type;Model;Mark\n\nLevel 1;;;\nFlush;900;F-9;1\nFlush;900;F-9;2\nLevel 1: 2;;;\n",
        ])
    },
};

pub const SHEET: Target = Target {
    name: "sheet",
    run: read_sheet,
    seeds: || {
        texts(&[
            "Preise\r\n\r\nItem;Price;Valid;Kept\r\n007;1.250,50 €;02.03.26;yes\r\n120;49,-;31.12.2026 8:00;no\r\n",
            "sep=,\nCode,Net,Off,From\n=\"07\",\"$1,250.50\",15%,3/31/26\nB,(7),n/a,2 March 2026\nTotal,3,,\n",
        ])
    },
};

/// The input is a worksheet's rows, since an archive's checksums would keep every change out.
pub const WORKBOOK: Target = Target {
    name: "workbook",
    run: |rows| {
        let cells = [b"<worksheet><sheetData>", rows, b"</worksheet>"].concat();
        let parts: [(&str, &[u8]); 5] = [
            ("_rels/.rels", br#"<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>"#),
            ("xl/workbook.xml", br#"<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="A" r:id="a"/></sheets></workbook>"#),
            ("xl/_rels/workbook.xml.rels", br#"<Relationships><Relationship Id="a" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet" Target="worksheets/a.xml"/></Relationships>"#),
            ("xl/styles.xml", br#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="21"/></cellXfs></styleSheet>"#),
            ("xl/worksheets/a.xml", &cells),
        ];
        read_sheet(&zipped(&parts, CompressionMethod::Stored))
    },
    seeds: || {
        texts(&[
            r#"<row r="1"><c r="A1" t="str"><v>Item</v></c><c r="B1" t="inlineStr"><is><t>Valid</t></is></c></row>
            <row r="2"><c r="A2" s="1"><v>7</v></c><c r="B2" s="2"><v>46083</v></c><c r="C2" s="3"><v>0.5</v></c></row>
            <row r="3"><c r="B3" t="e"><v>#N/A</v></c><c r="D3" t="b"><v>1</v></c></row>
            </sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#,
        ])
    },
};

fn read_sheet(bytes: &[u8]) -> bool {
    let readings = [
        Reading::Upload(&SheetOptions::default()),
        Reading::File(None),
    ];
    readings.map(|reading| sheet::read(bytes, reading).is_ok()) == [true; 2]
}
