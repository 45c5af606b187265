//! The hosts and racks that nodes, demand or blacklists name.

use super::counts::{AtSite, Entry};
use crate::storage::{Arena, Buckets, Chained, Ix, Key, List, Table};
use crate::{Capacity, Error, Place, Result};

/// The kernel's record of a [`Place`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    place: Place,
    chain: Option<Ix<Site>>,
    holders: u32,
    /// Nodes that have this as their host.
    pub hosted_nodes: u32,
    /// Nodes that have this as their rack.
    pub racked_nodes: u32,
    /// The counts above zero that requests have here.
    pub(super) wanted: List<Entry, AtSite>,
    pub wanted_len: u32,
}

impl Chained for Site {
    fn key(&self) -> Key {
        place_key(self.place)
    }

    fn chain(&self) -> Option<Ix<Self>> {
        self.chain
    }

    fn set_chain(&mut self, next: Option<Ix<Self>>) {
        self.chain = next;
    }
}

/// A site lives for as long as something holds it.
pub(crate) struct Sites<'m> {
    pub table: Table<'m, Site>,
    index: Buckets<'m, Site>,
}

impl<'m> Sites<'m> {
    pub const fn bytes(places: u32) -> usize {
        Table::<Site>::bytes(places).saturating_add(Buckets::<Site>::bytes(places))
    }

    pub fn new(arena: &mut Arena<'m>, places: u32) -> Option<Self> {
        Some(Self { table: Table::new(arena, places)?, index: Buckets::new(arena, places)? })
    }

    pub fn copy_from(&mut self, source: &Sites<'_>) -> Option<()> {
        self.table.copy_from(&source.table)?;
        self.index.index_all(&mut self.table);
        Some(())
    }

    pub fn find(&self, place: Place) -> Option<Ix<Site>> {
        self.index.find(&self.table, place_key(place))
    }

    /// Finds or makes the site, and holds it until [`Self::release`].
    pub fn hold_place(&mut self, place: Place) -> Result<Ix<Site>> {
        let site = match self.find(place) {
            Some(site) => site,
            None => {
                let site = self
                    .table
                    .insert(Site { place, ..Site::default() })
                    .ok_or(Error::Full(Capacity::Places))?;
                self.index.insert(&mut self.table, site);
                site
            }
        };
        self.hold(site);
        Ok(site)
    }

    pub fn hold(&mut self, site: Ix<Site>) {
        self.table[site].holders += 1;
    }

    pub fn release(&mut self, site: Ix<Site>) {
        self.table[site].holders -= 1;
        if self.table[site].holders == 0 {
            self.index.remove(&mut self.table, site);
            self.table.remove(site);
        }
    }
}

const fn place_key(place: Place) -> Key {
    Key { group: place.0, member: 0 }
}

/// One hash key for a site and the request or job that names it.
pub(super) const fn pair_key<T>(owner: Ix<T>, site: Ix<Site>) -> Key {
    Key { group: owner.position() as u64, member: site.position() as u32 }
}
