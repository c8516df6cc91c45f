//! Counts a file's lines into its receipt.

use model::receipt::Receipt;

/// Of errors, and of warnings.
const MAX_LISTED: usize = 1_000;

#[derive(Default)]
pub struct Report(pub Receipt);

impl Report {
    pub fn count(&mut self, line: usize, outcome: Result<(), String>) {
        let Err(fault) = outcome else {
            self.0.accepted += 1;
            return;
        };
        self.0.rejected += 1;
        if self.0.errors.len() < MAX_LISTED {
            self.0.errors.push(format!("Line {line}: {fault}"));
        }
    }

    pub fn warn(&mut self, line: usize, doubt: String) {
        if self.0.warnings.len() < MAX_LISTED {
            self.0.warnings.push(format!("Line {line}: {doubt}"));
        }
    }

    pub fn lines(&self) -> u64 {
        self.0.accepted + self.0.rejected
    }
}
