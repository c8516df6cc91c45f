//! The shared parameter files that librarians have imported.

use bytes::Bytes;
use foldhash::HashMap;
use library::{fold, index::State};
use model::{
    receipt::Receipt,
    shared::{
        Document, PARAMETERS_PER_PAGE, SharedFile, SharedFilter, SharedPage, SharedParameter,
        SharedUse,
    },
};

use crate::{
    Engine, QueryError,
    browse::{Needle, paging},
    documents::Shelf,
    guids,
    scope::Scope,
};

const FILES: Shelf = Shelf {
    kind: "shared parameter file",
    most: 50,
    megabytes: 30,
};

type Listed<'a> = (&'a Document, &'a SharedFile, &'a SharedParameter);

impl Engine {
    /// Replaces any of that name, unless none of the new one's parameters can be read.
    pub async fn put_shared_file(
        &self,
        by: &str,
        name: &str,
        bytes: Bytes,
    ) -> Result<Receipt, QueryError> {
        let read =
            move || family::shared::read(&bytes).map_err(|it| QueryError::invalid(it.to_string()));
        let (file, receipt) = self.0.workers.run_page(read).await?;
        if let ([], [first, ..]) = (&file.parameters[..], &receipt.errors[..]) {
            return Err(QueryError::invalid(format!(
                "No parameter could be read. {first}"
            )));
        }
        self.save(&FILES, name, (&file, file.parameters.len()), by)
            .await?;
        Ok(receipt)
    }

    pub async fn delete_shared_file(&self, name: &str) -> Result<(), QueryError> {
        self.delete(&FILES, name).await
    }

    pub async fn shared_parameters(&self, filter: SharedFilter) -> Result<SharedPage, QueryError> {
        let _turn = self.0.reading_shared_files.lock().await;
        let (chosen, files) = (
            self.shared_files(&filter).await?,
            self.0.sql.catalog.documents(FILES.kind).await?,
        );
        self.on_library(move |snapshot, _| {
            let mut found = matching(&chosen, &filter.q)?;
            found.sort_by_cached_key(|(.., parameter)| fold(&parameter.name));
            let (page, places) = paging(filter.page, PARAMETERS_PER_PAGE as usize, found.len());
            let shown = &found[places];
            let mut families: HashMap<_, _> = shown.iter().map(|(.., it)| (&*it.guid, 0)).collect();
            for scope in Scope::all(snapshot, State::Current)
                .iter()
                .filter(|_| !shown.is_empty())
            {
                for each in guids::uses(scope.segment())?.iter() {
                    if let Some(count) = families.get_mut(&*each.guid) {
                        *count += each.families(scope).count() as u64;
                    }
                }
            }
            let parameters = shown.iter().map(|&(document, file, parameter)| SharedUse {
                file: document.name.clone(),
                group_name: file.group_name(parameter.group).to_owned(),
                families: families[&*parameter.guid],
                parameter: parameter.clone(),
            });
            Ok(SharedPage {
                files,
                total: found.len() as u64,
                page,
                parameters: parameters.collect(),
            })
        })
        .await
    }

    /// One whole file as it was imported, or else the parameters that match with each GUID once.
    pub async fn export_shared_parameters(
        &self,
        filter: SharedFilter,
    ) -> Result<Vec<u8>, QueryError> {
        let _turn = self.0.reading_shared_files.lock().await;
        let files = self.shared_files(&filter).await?;
        let write = move || match &files[..] {
            [(_, file)] if !filter.file.is_empty() && filter.q.is_empty() => {
                Ok(family::shared::write(file))
            }
            _ => {
                let found = matching(&files, &filter.q)?.into_iter();
                Ok(family::shared::write(&family::shared::merge(
                    found.map(|(_, file, it)| (file, it)),
                )))
            }
        };
        self.0.workers.run_page(write).await
    }

    async fn shared_files(
        &self,
        filter: &SharedFilter,
    ) -> Result<Vec<(Document, SharedFile)>, QueryError> {
        self.load(&FILES, Some(&*filter.file).filter(|name| !name.is_empty()))
            .await
    }
}

fn matching<'a>(
    files: &'a [(Document, SharedFile)],
    text: &str,
) -> Result<Vec<Listed<'a>>, QueryError> {
    let needle = Needle::new(text)?;
    let all = files
        .iter()
        .flat_map(|(document, file)| file.parameters.iter().map(move |it| (document, file, it)));
    let matches = |(_, file, it): &Listed| {
        let texts = [
            &it.name,
            &it.guid,
            &it.description,
            file.group_name(it.group),
        ];
        texts.into_iter().any(|text| needle.is_in(text))
    };
    Ok(all.filter(matches).collect())
}
