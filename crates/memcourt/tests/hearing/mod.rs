//! Hearings, polishing and extraction, against a provider on loopback.

mod apis;
mod audit;
mod cases;
mod extract;
mod failures;
mod live;
mod memory;
mod polish;
mod provider;
mod suggestions;
