//! Memcourt's hooks and MCP server.

mod capsule;
pub mod demo;
mod handoff;
pub mod hook;
mod host;
pub mod install;
pub mod mcp;
mod operations;
mod sessions;
mod settings;
mod shell;

pub use capsule::{Capsule, Coverage, CoverageState, capsule};
pub use handoff::{ClosedDebt, HandOff, HandoffReceipt};
pub use host::Host;
pub use operations::{CloseDebt, Closed, Debt, ListDebt, ShowCapsule};
pub use sessions::{DeliveryCount, SessionDebt, close_debt, deliveries, open_debt};
pub use settings::{Closure, Settings};
pub use shell::could_write;
