//! Memcourt's HTTP API and pages.
//!
//! A request passes `request_checks`, which make it a `Caller`, and reaches `api` or `pages`. Both are
//! doors: they hold no rule of their own, and write only through `Caller::write`.

mod api;
mod app;
mod background;
mod caller;
mod carried;
mod demo;
mod hearings;
mod machine;
mod mcp;
mod memories;
mod model_download;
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

pub use background::BackgroundServer;
pub use caller::Role;
pub use ipnet::IpNet;
pub use server::{Server, Settings, Source};
pub use state::{Grant, ServerState, Token};

/// The program's icon, for a desktop launcher.
pub const ICON_SVG: &str = include_str!("../assets/mark.svg");
