//! Spellings of a time.

use super::*;

fn read(heading: &str, time: &str) -> Result<String, String> {
    let (Heard { reads, .. }, mut receipt) =
        formats::reads(format!("{heading}\tepc\n{time}\t01").as_bytes(), &ORIGIN).unwrap();
    reads
        .reads
        .first()
        .map(|read| stamp(read.time))
        .ok_or_else(|| receipt.errors.remove(0))
}

#[test]
fn spellings_of_one_moment_agree() {
    let spellings = [
        "2026-05-14T15:04:05.250Z",
        "2026-05-14 15:04:05.2509999+00:00",
        "2026-05-14T20:34:05.250+05:30",
        "2026-05-14T15:04:05.250+0000",
        "2026-05-14 12:04:05.25-03",
        "2026-05-14 15:04:05,250 UTC",
        "2026/5/14 23:04:05.25 GMT+8",
        "2026年5月14日 23:04:05.25 +0800",
        "14.05.2026 17:04:05,25 +02:00",
        "14/05/2026 15:04:05.25Z",
        "20260514T150405.25Z",
        "14. May 2026 15:04:05.25 UTC",
        "5/14/2026 3:04:05.25 PM UTC",
        "14-May-2026 15:04:05.25 UTC",
        "Thu, 14 May 2026 15:04:05.25 GMT",
        "May 14, 2026 11:04:05.25 am -0400",
        "1778771045.25",
        "1778771045250",
        "1778771045250999",
        "1778771045250999999",
    ];
    for time in spellings {
        assert_eq!(
            read("time", time).as_deref(),
            Ok("2026-05-14T15:04:05.250Z"),
            "{time}"
        );
    }
}

#[test]
fn a_heading_can_give_the_time_zone() {
    for (heading, time) in [
        ("time (UTC)", "2026-05-05 15:04"),
        ("time_utc", "2026-05-05 15:04"),
        ("Read Time (UTC)", "Tuesday, May 5, 2026 3:04 PM"),
        ("Date (UTC+9)", "2026. 5. 6. 00:04"),
        ("Time [UTC+8]", "05/05/2026 23:04:00"),
        ("time (-05:00)", "2026-05-05T15:04:00Z"),
    ] {
        assert_eq!(
            read(heading, time).as_deref(),
            Ok("2026-05-05T15:04:00Z"),
            "{heading}"
        );
    }
}

#[test]
fn a_time_that_could_be_two_moments_is_refused_with_the_cause() {
    let cases = [
        ("2026-05-14 15:04:05", "no time zone"),
        ("03/05/2026 15:04:05Z", "day or its month first"),
        ("14/05/26 15:04:05Z", "four digits of its year"),
        ("13-Dec-26 10:00Z", "four digits of its year"),
        ("2026-05-14", "is not a date and time"),
        ("2026-02-30T15:04:05Z", "is not a date and time"),
        ("2026-05-14 15:04:05 CST", "is not a date and time"),
        ("46156.6278", "is not a date and time"),
        ("1.77877E+15", "is not a date and time"),
        ("20260514150405", "is not a date and time"),
        ("0001-01-01T00:00:00Z", "outside the years"),
    ];
    for (time, words) in cases {
        assert!(read("time", time).unwrap_err().contains(words), "{time}");
    }
}

#[test]
fn a_wrong_clock_s_reads_are_kept_for_the_engine_to_flag() {
    for time in ["1970-01-01T00:00:07Z", "2099-01-01T00:00:00Z"] {
        assert_eq!(read("time", time).as_deref(), Ok(time));
    }
}
