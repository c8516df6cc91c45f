mod chaos;
mod containers;
mod depot;
mod places;
mod rules;
mod time;
