//! Memcourt's HTTP API and pages.
//!
//! A request passes the `gate`, which makes it a `Caller`, and reaches `api` or `pages`. Both are
//! doors: they hold no rule of their own, and write only through `Caller::write`.

mod api;
mod app;
mod caller;
mod demo;
mod hearings;
mod mcp;
mod memories;
mod observe;
mod pages;
mod problem;
mod request_checks;
mod server;
mod state;
mod team;
mod transfer;
mod write_batcher;
mod zone;

pub use caller::Role;
pub use ipnet::IpNet;
pub use server::{Server, Settings, Source};
pub use state::{Grant, ServerState, Token};
