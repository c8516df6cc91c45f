//! The server's memory budget, and how it is shared out.

use bytesize::ByteSize;

/// Below this, uploads and indexing would take the whole budget.
const LEAST: ByteSize = ByteSize::gb(1);
/// For uploads, indexing and the server itself, whatever the budget.
const WORKING: ByteSize = ByteSize::mb(600);

#[derive(clap::Args)]
pub(super) struct Memory {
    /// The memory that the library and its queries may take, from 1 GB. Live tags come on top
    #[arg(long, value_name = "SIZE", env = "TALLYARD_MEMORY")]
    #[arg(default_value = "2 GB", value_parser = budget)]
    memory: ByteSize,
    /// The share of that for running queries [default: an eighth]
    #[arg(long, value_name = "SIZE", env = "TALLYARD_QUERY_MEMORY")]
    query_memory: Option<ByteSize>,
}

impl Memory {
    pub(super) fn query_bytes(&self) -> u64 {
        self.query_memory.map_or(self.memory.0 / 8, |size| size.0)
    }

    /// Two thirds of the rest. The last third is for the part of the index that is always in memory.
    pub(super) fn cache_bytes(&self) -> anyhow::Result<u64> {
        let rest = (self.memory.0 - WORKING.0).checked_sub(self.query_bytes());
        rest.map(|rest| rest / 3 * 2).ok_or_else(|| {
            anyhow::anyhow!(
                "--query-memory must be at least {} less than --memory",
                WORKING.display().si()
            )
        })
    }
}

fn budget(text: &str) -> Result<ByteSize, String> {
    let size: ByteSize = text.parse()?;
    if size < LEAST {
        return Err(format!("it must be at least {}", LEAST.display().si()));
    }
    Ok(size)
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        memory: Memory,
    }

    /// The megabytes for queries and for the cache.
    fn shares(flags: &[&str]) -> anyhow::Result<(u64, u64)> {
        let Command { memory } = Command::try_parse_from(["serve"].iter().chain(flags))?;
        let (queries, cache) = (memory.query_bytes(), memory.cache_bytes()?);
        Ok((queries / 1_000_000, cache / 1_000_000))
    }

    #[test]
    fn what_queries_get_is_taken_from_the_cache() {
        assert_eq!(shares(&[]).unwrap(), (250, 766));
        assert_eq!(shares(&["--memory", "8gb"]).unwrap(), (1000, 4266));
        assert_eq!(shares(&["--query-memory", "1.1 GB"]).unwrap(), (1100, 200));
    }

    #[test]
    fn a_budget_that_cannot_be_kept_is_refused() {
        let refusal = |flags: &[&str]| shares(flags).unwrap_err().to_string();
        assert!(refusal(&["--memory", "2048"]).contains("at least 1.0 GB"));
        assert!(refusal(&["--query-memory", "2 GB"]).contains("less than --memory"));
    }
}
