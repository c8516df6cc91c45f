//! One module for each page, or for each family of pages.

mod account;
mod admin;
mod entrance;
mod family;
mod library;
mod not_found;
mod parameters;
mod query;
mod upload;

pub use account::Account;
pub use admin::{People, Storage};
pub use entrance::{Setup, SignIn};
pub use family::Family;
pub use library::Library;
pub use not_found::NotFound;
pub use parameters::{Parameters, Values};
pub use query::Query;
pub use upload::{Upload, Uploads};
