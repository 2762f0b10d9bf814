//! Memcourt's hooks and MCP server.

mod capsule;
pub mod demo;
mod handoff;
pub mod hook;
mod host;
pub mod install;
pub mod mcp;
mod sessions;
mod settings;
mod shell;

pub use capsule::{Capsule, Coverage, CoverageState, capsule};
pub use handoff::{Caller, Closing, Notes, Receipt, hand_off, hand_off_once};
pub use host::{HOOK_EVENTS, Host};
pub use sessions::{DeliveryCount, SessionDebt, close_debt, deliveries, open_debt};
pub use settings::{Closure, Settings};
pub use shell::could_write;
