//! Cuts a JSON Lines file of any size into pieces that each fit a request.

use std::io::{self, BufRead, Read};

/// A request may hold only so many families, however small they are.
const CHUNK_LINES: u64 = 100_000;

#[derive(Debug, PartialEq)]
pub(super) enum Chunk {
    Lines {
        lines_before: u64,
        bytes: Vec<u8>,
    },
    /// A line that was passed over without being held in memory.
    TooLong {
        line: u64,
    },
}

pub(super) struct Chunks<R> {
    reader: R,
    chunk_bytes: u64,
    max_line_bytes: u64,
    lines_read: u64,
    /// The last line read was too long, and has yet to be reported.
    passed_over: bool,
}

impl<R: BufRead> Chunks<R> {
    /// A chunk ends with the line that takes it to `chunk_bytes`.
    pub(super) fn new(reader: R, chunk_bytes: u64, max_line_bytes: u64) -> Self {
        Self {
            reader,
            chunk_bytes,
            max_line_bytes,
            lines_read: 0,
            passed_over: false,
        }
    }

    fn read(&mut self) -> io::Result<Option<Chunk>> {
        let lines_before = self.lines_read;
        let mut bytes = Vec::new();
        while !self.passed_over
            && (bytes.len() as u64) < self.chunk_bytes
            && self.lines_read - lines_before < CHUNK_LINES
        {
            let length = self
                .reader
                .by_ref()
                .take(self.max_line_bytes + 1)
                .read_until(b'\n', &mut bytes)?;
            if length == 0 {
                break;
            }
            self.lines_read += 1;
            if length as u64 > self.max_line_bytes {
                if !bytes.ends_with(b"\n") {
                    self.reader.skip_until(b'\n')?;
                }
                bytes.truncate(bytes.len() - length);
                self.passed_over = true;
            }
        }
        // The server would reject a chunk of blank lines as an empty file.
        Ok(if !bytes.trim_ascii().is_empty() {
            Some(Chunk::Lines {
                lines_before,
                bytes,
            })
        } else if std::mem::take(&mut self.passed_over) {
            Some(Chunk::TooLong {
                line: self.lines_read,
            })
        } else if bytes.is_empty() {
            None
        } else {
            return self.read();
        })
    }
}

impl<R: BufRead> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// The server counts a chunk's lines from 1, and names a result `FILE, line N`.
pub(super) fn renumber(label: &mut String, lines_before: u64) {
    if let Some((file, line)) = label.rsplit_once(", line ")
        && let Ok(line) = line.parse::<u64>()
    {
        *label = format!("{file}, line {}", lines_before + line);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str, expected: &[Chunk]) {
        let chunks: io::Result<Vec<_>> = Chunks::new(text.as_bytes(), 4, 6).collect();
        assert_eq!(chunks.unwrap(), expected, "{text:?}");
    }

    fn lines(lines_before: u64, text: &str) -> Chunk {
        Chunk::Lines {
            lines_before,
            bytes: text.into(),
        }
    }

    #[test]
    fn chunks_end_with_whole_lines() {
        check(
            "a\nbbb\nc\r\nd",
            &[lines(0, "a\nbbb\n"), lines(2, "c\r\nd")],
        );
        check(
            "aaaa\n\n\n\n\nb\n\n\n\n",
            &[lines(0, "aaaa\n"), lines(5, "b\n\n\n")],
        );
        check("", &[]);
    }

    #[test]
    fn a_line_that_is_too_long_costs_only_itself() {
        let long = |line| Chunk::TooLong { line };
        check(
            "a\nbbbbbbbbbbbb\nc\n",
            &[lines(0, "a\n"), long(2), lines(2, "c\n")],
        );
        check("bbbbbb\nc\nddddddd", &[long(1), lines(1, "c\n"), long(3)]);
    }
}
