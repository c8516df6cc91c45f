//! Sites on a real catalog and store, through the crate's own API.

mod alerts;
mod checks;
mod epcis;
mod fixture;
mod histories;
mod item_list;
mod items;
mod live;
mod network;
mod overload;
mod recovery;
mod restarts;
mod stock;
mod webhooks;
