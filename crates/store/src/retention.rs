//! What carrying out the retention rules needs to find.

use crate::projection::EventKey;
use crate::{Result, Snapshot};

impl Snapshot<'_> {
    /// The event that set the retention rules in force.
    pub fn retention_event(&self) -> Result<Option<u64>> {
        Ok(self.mentions(EventKey::Retention)?.pop())
    }
}
