//! The MCP server, `install`, `uninstall` and `doctor`, through the real binary.

mod client;
mod confirm;
mod doctor;
mod install;
mod process;
mod tools;
