//! The hosts and racks that nodes, demand or blacklists name.

use super::counts::{AtSite, Entry};
use crate::storage::{Arena, Hash, HashIndex, Ix, List, Pool};
use crate::{Capacity, Error, Place, Result};

/// The kernel's record of a [`Place`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Site {
    place: Place,
    holders: u32,
    /// Nodes that have this as their host.
    pub hosted_nodes: u32,
    /// Nodes that have this as their rack.
    pub racked_nodes: u32,
    /// The counts above zero that requests have here.
    pub(super) wanted: List<Entry, AtSite>,
    pub wanted_len: u32,
}

/// A site lives for as long as something holds it.
pub(crate) struct Sites<'m> {
    pub table: Pool<'m, Site>,
    index: HashIndex<'m, Site>,
}

impl<'m> Sites<'m> {
    pub const fn bytes(places: u32) -> usize {
        Pool::<Site>::bytes(places).saturating_add(HashIndex::<Site>::bytes(places))
    }

    pub fn new(arena: &mut Arena<'m>, places: u32) -> Option<Self> {
        Some(Self { table: Pool::new(arena, places)?, index: HashIndex::new(arena, places)? })
    }

    pub fn copy_from(&mut self, source: &Sites<'_>) -> Option<()> {
        self.index.copy_from(&source.index);
        self.table.copy_from(&source.table)
    }

    pub fn find(&self, place: Place) -> Option<Ix<Site>> {
        self.index.find(Hash::of(place.0), |site| self.table[site].place == place)
    }

    pub(super) fn prefetch_search(&self, place: Place) {
        self.index.prefetch(Hash::of(place.0));
    }

    /// Nearly always what [`Self::find`] would give. It waits for one read of memory less.
    pub(super) fn guess(&self, place: Place) -> Option<Ix<Site>> {
        self.index.guess(Hash::of(place.0))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Site> {
        self.index.iter().map(|site| &self.table[site])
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
                self.index.insert(Hash::of(place.0), site);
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
            self.index.remove(Hash::of(self.table[site].place.0), site);
            self.table.remove(site);
        }
    }
}
