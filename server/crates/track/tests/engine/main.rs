mod chaos;
mod containers;
mod depot;
mod forgetting;
mod outages;
mod places;
mod rules;
mod time;
