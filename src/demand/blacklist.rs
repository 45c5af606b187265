//! The places that jobs avoid.

use super::sites::{Site, Sites};
use crate::jobs::Job;
use crate::nodes::Address;
use crate::storage::{Arena, Hash, HashIndex, Ix, Links, List, Pool, listed};
use crate::{Capacity, Error, Place, Result};

#[derive(Clone, Copy, Default)]
pub(crate) struct Ban {
    job: Ix<Job>,
    site: Ix<Site>,
    links: Links<Ban>,
}

listed!(OfJob, Ban, links);

/// One job's part of the blacklist.
pub(crate) type Bans = List<Ban, OfJob>;

pub(crate) struct Blacklist<'m> {
    table: Pool<'m, Ban>,
    index: HashIndex<'m, Ban>,
}

impl<'m> Blacklist<'m> {
    pub const fn bytes(bans: u32) -> usize {
        Pool::<Ban>::bytes(bans).saturating_add(HashIndex::<Ban>::bytes(bans))
    }

    pub fn new(arena: &mut Arena<'m>, bans: u32) -> Option<Self> {
        Some(Self { table: Pool::new(arena, bans)?, index: HashIndex::new(arena, bans)? })
    }

    pub fn copy_from(&mut self, source: &Blacklist<'_>) -> Option<()> {
        self.index.copy_from(&source.index);
        self.table.copy_from(&source.table)
    }

    pub fn len(&self) -> u32 {
        self.table.len()
    }

    fn find(&self, job: Ix<Job>, site: Ix<Site>) -> Option<Ix<Ban>> {
        self.index.find(Hash::of_pair(job, site), |ban| {
            (self.table[ban].job, self.table[ban].site) == (job, site)
        })
    }

    pub fn bars(&self, job: Ix<Job>, node: Address) -> bool {
        self.find(job, node.host).is_some()
            || node.rack.is_some_and(|rack| self.find(job, rack).is_some())
    }

    /// A node whose host and rack are both avoided counts twice.
    pub fn nodes_avoided(&self, sites: &Sites<'_>, bans: Bans) -> u32 {
        let sites = bans.iter(&self.table).map(|ban| &sites.table[self.table[ban].site]);
        sites.map(|site| site.hosted_nodes + site.racked_nodes).sum()
    }

    /// Returns whether anything changed.
    pub fn set(
        &mut self,
        sites: &mut Sites<'_>,
        job: Ix<Job>,
        bans: &mut Bans,
        place: Place,
        banned: bool,
    ) -> Result<bool> {
        match (sites.find(place).and_then(|site| self.find(job, site)), banned) {
            (Some(ban), false) => self.lift(sites, bans, ban),
            (None, true) => {
                let site = sites.hold_place(place)?;
                let Some(ban) = self.table.insert(Ban { job, site, ..Ban::default() }) else {
                    sites.release(site);
                    return Err(Error::Full(Capacity::Blacklist));
                };
                self.index.insert(Hash::of_pair(job, site), ban);
                bans.push_front(&mut self.table, ban);
            }
            (Some(_), true) | (None, false) => return Ok(false),
        }
        Ok(true)
    }

    pub fn clear(&mut self, sites: &mut Sites<'_>, bans: &mut Bans) {
        while let Some(ban) = bans.first() {
            self.lift(sites, bans, ban);
        }
    }

    fn lift(&mut self, sites: &mut Sites<'_>, bans: &mut Bans, ban: Ix<Ban>) {
        let Ban { job, site, .. } = self.table[ban];
        bans.remove(&mut self.table, ban);
        self.index.remove(Hash::of_pair(job, site), ban);
        sites.release(site);
        self.table.remove(ban);
    }
}
