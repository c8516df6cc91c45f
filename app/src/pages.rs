//! One module for each page, or for each family of pages.

mod account;
mod admin;
mod alerts;
mod dashboard;
mod entrance;
mod family;
mod item;
mod items;
mod library;
mod network;
mod not_found;
mod parameters;
mod query;
mod rules;
mod sheets;
mod site;
mod upload;
mod warehouses;

pub use account::Account;
pub use admin::{Audit, Cluster, Peers, People, Sources, Storage, StorageAlarm};
pub use alerts::Alerts;
pub use dashboard::Dashboard;
pub use entrance::{Setup, SignIn};
pub use family::Family;
pub use item::Item;
pub use items::Items;
pub use library::Library;
pub use network::Network;
pub use not_found::NotFound;
pub use parameters::{Parameters, Values};
pub use query::{Composer, SavedList, SavedPage, SqlEditor};
pub use rules::Rules;
pub use sheets::Sheets;
pub use site::{NewSite, SiteSetup};
pub use upload::{Upload, Uploads};
pub use warehouses::Warehouses;
