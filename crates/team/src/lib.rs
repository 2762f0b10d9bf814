//! The ledgers of a team's workspaces, in one PostgreSQL database that any number of servers share.
//!
//! The database orders and keeps signed events, and decides nothing. Everything here blocks, and
//! must be called and dropped outside asynchronous code.

mod address;
mod database;
mod deployment;
mod drift;
mod ledger;
mod migrations;

pub use database::{Connection, Database, Parameter};
pub use deployment::{DEFAULT_WORKSPACE, Deployment, TeamWorkspace};
