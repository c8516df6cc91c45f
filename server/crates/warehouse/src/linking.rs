//! Changing the item list, and its links to the library.

use std::{
    collections::{BTreeMap, hash_map::Entry},
    sync::Arc,
};

use bytes::Bytes;
use family::text::quoted;
use foldhash::HashMap;
use model::{
    epc::Epc,
    link::{LibraryType, Linked},
    receipt::Receipt,
};
use tokio::task::spawn_blocking;

use crate::{
    Error, Warehouse,
    formats::{self, ItemFile, Subject},
    item_list::{Edit, ItemList, Link, Upload, product_key},
};

const MAX_BROKEN_LISTED: usize = 100;

/// Gives the one type that a link means, or says why there is none.
pub type FindType = Box<dyn FnMut(&Link) -> Result<LibraryType, String> + Send>;

/// Asks the library once for each link, however many rows repeat it.
struct Finder {
    find: FindType,
    found: HashMap<Link, Result<Arc<Link>, String>>,
}

impl Warehouse {
    /// Adds these tags to the item list, or replaces what it says of them. Their links stay names.
    pub async fn post_items(&self, body: Bytes) -> Result<Receipt, Error> {
        self.post_linked_items(body, None).await
    }

    /// A link that finds no type is kept as names, with a warning, in case its family is yet to come.
    pub async fn post_linked_items(
        &self,
        body: Bytes,
        find: Option<FindType>,
    ) -> Result<Receipt, Error> {
        self.change_list(move |_| {
            let (file, mut receipt) = formats::items(&body)?;
            drop(body);
            let tags = edits(file, find.map(Finder::new), &mut receipt);
            Ok((
                Upload {
                    tags,
                    ..Upload::default()
                },
                receipt,
            ))
        })
        .await
    }

    /// A link that finds no type is rejected.
    pub async fn post_links(&self, body: Bytes, find: FindType) -> Result<Receipt, Error> {
        self.change_list(move |_| {
            let (mut finder, mut tags, mut products) =
                (Finder::new(find), HashMap::default(), HashMap::default());
            let receipt = formats::links(&body, |subject, named| {
                let link = finder.find(named)?;
                match subject {
                    Subject::Tag(epc) => keep_first(tags.entry(epc), link),
                    Subject::Product(code) => {
                        let (key, product) = (product_key(&code), code.into());
                        keep_first(
                            products.entry(key),
                            Arc::new(Link {
                                product,
                                ..Link::clone(&link)
                            }),
                        )
                    }
                }
            })?;
            let upload = Upload {
                tags: tags
                    .into_iter()
                    .map(|(epc, link)| Edit::linking(epc, Some(link)))
                    .collect(),
                products: products
                    .into_iter()
                    .map(|(key, link)| (key, Some(link)))
                    .collect(),
            };
            Ok((upload, receipt))
        })
        .await
    }

    pub async fn unlink(&self, linked: Linked) -> Result<(), Error> {
        let missing = |what: String| Error::NotFound(format!("{what} has no link of its own."));
        self.change_list(move |list| {
            let mut upload = Upload::default();
            match (linked.epc, linked.product) {
                (Some(epc), None) => {
                    let own = list
                        .find([&epc])?
                        .remove(&epc)
                        .and_then(|it| it.link.clone());
                    own.ok_or_else(|| missing(format!("The tag {epc}")))?;
                    upload.tags.push(Edit::linking(epc, None));
                }
                (None, Some(code)) => {
                    let key = product_key(&code);
                    let link = list.product_link(list.number(), &key);
                    link.ok_or_else(|| missing(format!("The product {}", quoted(&code))))?;
                    upload.products.push((key, None));
                }
                _ => return Err(Error::Invalid("Name either an epc or a product.".into())),
            }
            Ok((upload, ()))
        })
        .await
    }

    /// Its own, or its product's.
    pub async fn link_of(&self, epc: Epc) -> Result<Option<Arc<Link>>, Error> {
        let list = self.shared.settings().items.clone();
        let find = move || Ok(list.link(&epc, list.find([&epc])?.get(&epc).map(Arc::as_ref)));
        self.shared.look_ups.run(find).await
    }

    /// `make` may block.
    async fn change_list<T: Send + 'static>(
        &self,
        make: impl FnOnce(&ItemList) -> Result<(Upload, T), Error> + Send + 'static,
    ) -> Result<T, Error> {
        let shared = self.shared.clone();
        let add = move || {
            let list = shared.settings().items.clone();
            let (upload, answer) = make(&list)?;
            let items = list.add(&shared.storage, &shared.options.scratch, upload)?;
            shared.change_settings(|settings| settings.items = items);
            Ok(answer)
        };
        self.edit(async { spawn_blocking(add).await? }).await
    }
}

impl Finder {
    fn new(find: FindType) -> Self {
        let found = HashMap::default();
        Self { find, found }
    }

    fn find(&mut self, named: Link) -> Result<Arc<Link>, String> {
        let found = self.found.entry(named).or_insert_with_key(|named| {
            let found = (self.find)(named)?;
            Ok(Arc::new(Link {
                product: Box::default(),
                type_id: found.type_id.into(),
                family: if named.family.is_empty() {
                    found.family.into()
                } else {
                    named.family.clone()
                },
                type_name: found.type_name.into(),
            }))
        });
        found.clone()
    }
}

fn keep_first<K>(entry: Entry<K, Arc<Link>>, link: Arc<Link>) -> Result<(), String> {
    let type_id = link.type_id.clone();
    match entry.or_insert(link) {
        first if first.type_id == type_id => Ok(()),
        first => Err(format!(
            "An earlier row links it to the type {} of {}.",
            quoted(&first.type_name),
            quoted(&first.family)
        )),
    }
}

fn edits(file: ItemFile, mut finder: Option<Finder>, receipt: &mut Receipt) -> Vec<Edit> {
    let [has_kind, has_product, has_class, has_family] = file.has_columns;
    let mut broken = BTreeMap::<_, u64>::new();
    let mut link = |family: String, type_name: String| {
        let named = Link {
            family: family.into(),
            type_name: type_name.into(),
            ..Link::default()
        };
        match finder.as_mut().map(|finder| finder.find(named.clone())) {
            Some(Ok(link)) => return link,
            Some(Err(reason)) => *broken.entry(reason).or_default() += 1,
            None => {}
        }
        Arc::new(named)
    };
    let edits = file.items.into_iter().map(|item| Edit {
        epc: item.epc,
        kind: has_kind.then_some(item.kind),
        product: has_product.then(|| item.product.into()),
        class: has_class.then(|| item.class.into()),
        link: has_family
            .then(|| (!item.family.is_empty()).then(|| link(item.family, item.type_name))),
    });
    let edits = edits.collect();

    let warning = |(reason, rows): (&String, &u64)| match rows {
        1 => format!("1 row is not linked yet: {reason}"),
        _ => format!("{rows} rows are not linked yet: {reason}"),
    };
    (receipt.warnings).extend(broken.iter().take(MAX_BROKEN_LISTED).map(warning));
    if let Some(more @ 1..) = broken.len().checked_sub(MAX_BROKEN_LISTED) {
        (receipt.warnings).push(format!(
            "The list of links has {more} more that find no type."
        ));
    }
    edits
}
