//! What the layout and its macros need in scope, in each module that has a template.

pub(super) use super::card_words::Shown;
pub(super) use super::event_words::Recorded;
pub(super) use super::filters;
pub(super) use super::language::t;
pub(super) use super::words::{self, Labelled};
pub(super) use crate::carried::address;
