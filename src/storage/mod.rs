//! Data structures that live in the caller's memory. None of them knows about scheduling.

mod arena;
mod buckets;
mod list;
mod order;
mod table;

pub(crate) use arena::{Arena, Slab, total_bytes};
pub(crate) use buckets::{Buckets, Chained, Key, mix};
pub(crate) use list::{Links, List, Listed, listed};
pub(crate) use order::{Forest, Summary, Tree};
pub(crate) use table::{Ix, Table};
