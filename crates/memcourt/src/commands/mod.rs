//! One file for each command, and what several of them share.

pub mod agent;
pub mod amend;
mod arguments;
pub mod ask;
pub mod backup;
mod batch;
pub mod branches;
pub mod check;
pub mod demo;
pub mod export;
pub mod forget;
mod from_files;
pub mod hearing;
pub mod hosts;
pub mod import;
mod indexing;
mod keys;
pub mod link;
pub mod list;
pub mod log;
pub mod model;
mod near;
pub mod policy;
pub mod rebuild;
pub mod remember;
pub mod review;
mod ruling;
pub mod search;
pub mod server;
pub mod show;
pub mod status;
mod suggestions;
pub mod team;
pub mod transition;
pub mod undo;
pub mod verify;
pub mod why;
pub mod workspace;

/// Has a process outlive this one, and the terminal that it was started from.
fn detached(command: &mut std::process::Command) -> &mut std::process::Command {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::process_group(command, 0);
    // CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP.
    #[cfg(windows)]
    return std::os::windows::process::CommandExt::creation_flags(command, 0x0800_0200);
}
