//! The parts that pages share.

mod bar;
mod copy;
mod field;
mod form;
mod heading;
pub mod icon;
mod loaded;
mod notice;
mod pager;
mod search;
mod select;
mod table;
mod tag;
mod thumbnail;
mod time;

pub use bar::Bar;
pub use copy::CopyField;
pub use field::{Field, NameField, NewPasswordField, RoleOptions};
pub use form::{ApiForm, Refusal, read_form, use_hydrated};
pub use heading::{Brand, Heading, PageTitle, Panel};
pub use icon::Icon;
pub use loaded::{Empty, Failed, Loaded};
pub use notice::{Badge, Notice, Tone};
pub use pager::{Pager, Paging};
pub use search::{AddressForm, Search, use_go};
pub use select::{Select, choices};
pub use table::{Choice, Table, number_heading, text_heading};
pub use tag::TagLink;
pub use thumbnail::Thumbnail;
pub use time::{CLOCK, DAY_AND_CLOCK, Time};
