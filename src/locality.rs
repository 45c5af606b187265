//! The localization ID of HSMRPL, and Eq. 5.

use core::num::{NonZeroU32, NonZeroU64};

/// A node's memory of its recent luck with local work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LocalizationId {
    /// The paper's null: no history since a job last arrived.
    #[default]
    Unset,
    /// The paper's 0: the node found no local task last time, so it may take a non-local one.
    Missed,
    /// The node has been given this many local tasks since it last missed.
    Served(NonZeroU32),
}

/// Counts the jobs whose data locations have arrived. Raising it clears every node's ID at once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Epoch(NonZeroU64);

impl Default for Epoch {
    fn default() -> Self {
        Self(NonZeroU64::MIN)
    }
}

impl Epoch {
    pub fn advance(&mut self) -> Self {
        self.0 = self.0.saturating_add(1);
        *self
    }
}

/// A localization ID, and the epoch in which it was written.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marker {
    id: LocalizationId,
    written: Epoch,
}

impl Marker {
    /// The ID, if the job that arrived in `cleared` has cleared it.
    pub fn id(self, cleared: Epoch) -> LocalizationId {
        if self.written >= cleared { self.id } else { LocalizationId::Unset }
    }

    pub fn serve(&mut self, now: Epoch) {
        let served = match self.id(now) {
            LocalizationId::Served(count) => count.saturating_add(1),
            LocalizationId::Unset | LocalizationId::Missed => NonZeroU32::MIN,
        };
        *self = Self { id: LocalizationId::Served(served), written: now };
    }

    pub fn miss(&mut self, now: Epoch) {
        *self = Self { id: LocalizationId::Missed, written: now };
    }
}

/// How near a task runs to its data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Locality {
    /// On a node that holds the data.
    #[default]
    Node,
    /// On a rack that holds the data.
    Rack,
    /// Elsewhere.
    Remote,
    /// The request prefers no place, so it counts as local everywhere.
    Unplaced,
}

/// Grants by locality. Refused grants are taken off again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "one field per `Locality`")]
pub struct LocalityCounts {
    pub node: u64,
    pub rack: u64,
    pub remote: u64,
    pub unplaced: u64,
}

impl LocalityCounts {
    /// Eq. 5: the share of tasks with data that ran on a node holding it. `None` before the first.
    #[must_use]
    pub fn rate(&self) -> Option<f64> {
        let located = self.node as f64 + self.rack as f64 + self.remote as f64;
        (located > 0.0).then(|| self.node as f64 / located)
    }

    pub(crate) fn add(&mut self, locality: Locality, change: i64) {
        let count = match locality {
            Locality::Node => &mut self.node,
            Locality::Rack => &mut self.rack,
            Locality::Remote => &mut self.remote,
            Locality::Unplaced => &mut self.unplaced,
        };
        *count = count.saturating_add_signed(change);
    }
}
