//! What carrying out the retention rules needs to find.

use crate::projection::EventKey;
use crate::{Result, Snapshot};

impl Snapshot<'_> {
    /// The events that set retention rules, in order.
    pub fn retention_events(&self) -> Result<Vec<u64>> {
        self.mentions(EventKey::Retention)
    }
}
