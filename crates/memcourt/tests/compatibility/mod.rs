//! What has been released must keep working: the library, stored data, and every named surface.

mod help;
mod json;
mod library;
mod protocols;
mod snapshot;
mod stored;
