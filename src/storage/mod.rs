//! Data structures that live in the caller's memory. None of them knows about scheduling.

mod alarms;
mod arena;
mod hash;
mod list;
mod order;
mod pool;
mod prefetch;
mod table;

pub(crate) use alarms::Alarms;
pub(crate) use arena::{Arena, Slab, total_bytes};
pub(crate) use hash::{Hash, HashIndex, mix};
pub(crate) use list::{Links, List, Listed, listed};
pub(crate) use order::{Forest, Summary, Tree};
pub(crate) use pool::{Ix, Narrow, Pool, Records};
pub(crate) use prefetch::PREFETCHES;
pub(crate) use table::Table;
