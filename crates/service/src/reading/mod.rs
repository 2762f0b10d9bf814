//! Questions, lists, history and review, and the view of the memory that they all read through.

pub mod ask;
pub mod changes;
pub mod embedding;
pub mod history;
mod likeness;
pub mod list;
pub mod names;
pub mod near;
pub mod paging;
mod retrieval;
pub mod reversals;
pub mod review;
mod scan;
pub mod scan_cache;
pub mod view;
