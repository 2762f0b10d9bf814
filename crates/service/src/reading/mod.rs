//! Questions, lists, history and review, and the view of the memory that they all read through.

pub mod ask;
pub mod changes;
pub mod embedding;
pub mod history;
pub mod list;
pub mod names;
pub mod paging;
pub mod reversals;
pub mod review;
mod scan;
pub mod scan_cache;
pub mod view;
