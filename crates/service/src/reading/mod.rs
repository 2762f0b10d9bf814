//! Questions, lists, history and review, and the view of the memory that they all read through.

pub mod ask;
pub mod browse;
pub mod changes;
pub(crate) mod checkout;
pub mod embedding;
pub mod history;
mod likeness;
pub mod list;
pub mod names;
pub mod near;
pub(crate) mod overview;
pub mod paging;
pub(crate) mod past;
mod relevance;
mod retrieval;
pub mod reversals;
pub mod review;
mod scan;
pub mod scan_cache;
pub mod subjects;
pub mod timeline;
pub mod view;
