//! Runs the real server on a loopback port of its own, and talks to it over HTTP.

mod access;
mod api;
mod catalogues;
mod hearings;
mod mcp;
mod pages;
pub mod running;
mod schema;
