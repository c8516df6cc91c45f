//! Shows that two nodes reach the same members. A copy of a member has its identity, but not a
//! file that was written a moment ago, nor the generation that the original has reached since.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::future::join_all;

use crate::{Error, MemberId, Store, medium::STAGING, member::Member};

const GENERATION: &str = "generation";

impl Store {
    /// Leaves the mark `number` on every member, has another node look for it with
    /// [`Store::find_marks`], and takes it away. Fails if that node reads a member which this one
    /// does not reach. A member that is down there, or takes no writes, proves nothing.
    pub async fn check_shared<E>(
        &self,
        number: u64,
        look: impl Future<Output = Result<Vec<(i64, bool)>, E>>,
    ) -> Result<Result<(), Error>, E> {
        let (layout, path) = (self.layout(), path(number));
        let write = async |member: &Member| {
            let mark = (path.clone(), Bytes::from_static(b"mark"));
            member.medium()?.write(vec![mark]).await
        };
        let remove = async |member: &Member| member.medium()?.remove(vec![path.clone()]).await;
        let reached = || layout.members().filter(|member| member.is_up());
        let written = join_all(reached().map(|member| write(member))).await;
        let marked = reached().zip(written).filter(|(_, it)| it.is_ok());
        let marked: Vec<_> = marked.map(|(member, _)| member).collect();
        let found = look.await;
        // One that stays is swept with other leftovers.
        join_all(marked.iter().map(|member| remove(member))).await;

        for (id, _) in found?.into_iter().filter(|&(_, is_there)| !is_there) {
            let Some(member) = layout.member(MemberId(id)) else {
                continue;
            };
            let cause = match member.health().fault {
                Some(fault) if !member.is_readable() => format!("here, {fault}"),
                _ if marked.iter().any(|it| it.id == member.id) => {
                    "they do not see what is written to it here".to_owned()
                }
                _ => continue,
            };
            return Ok(Err(Error::Refused(format!(
                "The storage member {} is not the one that the other nodes use: {cause}.",
                member.location
            ))));
        }
        Ok(Ok(()))
    }

    /// Fails if a member has an earlier generation than is `known` of it. Otherwise gives each member
    /// a new one, which the caller must then record.
    pub async fn next_generation(
        &self,
        known: &BTreeMap<i64, i64>,
    ) -> Result<Vec<(i64, i64)>, Error> {
        let (layout, mut next) = (self.layout(), Vec::new());
        for member in layout.members().filter(|member| member.is_readable()) {
            let Ok(found) = async { member.medium()?.peek(GENERATION).await }.await else {
                continue;
            };
            let found = found.and_then(|it| str::from_utf8(&it).ok()?.trim().parse().ok());
            let known = known.get(&member.id.0).copied().unwrap_or(0);
            if found.is_some_and(|found: i64| found < known) {
                return Err(Error::Refused(format!(
                    "The storage member {} is an older copy of the one that a node last started on. \
                     If it is all that is left of that, delete its file {GENERATION}.",
                    member.location
                )));
            }
            next.push((member, found.unwrap_or(known) + 1));
        }
        let mut written = Vec::new();
        for (member, generation) in next {
            let file = vec![(GENERATION.to_owned(), format!("{generation}\n").into())];
            if async { member.medium()?.write(file).await }.await.is_ok() {
                written.push((member.id.0, generation));
            }
        }
        Ok(written)
    }

    /// For each member that can be read, whether it has the mark.
    pub async fn find_marks(&self, number: u64) -> Vec<(i64, bool)> {
        let (layout, path) = (self.layout(), path(number));
        let look = async |member: &Member| {
            let found = member.medium().ok()?.peek(&path).await.ok()?;
            Some((member.id.0, found.is_some()))
        };
        let readable = layout.members().filter(|member| member.is_readable());
        let found = join_all(readable.map(|member| look(member))).await;
        found.into_iter().flatten().collect()
    }
}

fn path(number: u64) -> String {
    format!("{STAGING}/{number:016x}")
}
