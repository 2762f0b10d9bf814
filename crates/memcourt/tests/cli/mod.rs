//! The commands, as a script or a person meets them.

mod ask;
mod cards;
mod demo;
mod evidence;
mod import;
mod ledger;
mod output;
mod updates;
mod workspaces;

/// One member of each of a list of cards.
fn each<'a>(cards: &'a serde_json::Value, member: &str) -> Vec<&'a str> {
    cards.as_array().unwrap().iter().map(|card| card[member].as_str().unwrap()).collect()
}
