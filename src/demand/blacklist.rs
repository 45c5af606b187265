//! The places that jobs avoid.

use super::sites::{Site, Sites, pair_key};
use crate::jobs::Job;
use crate::nodes::Address;
use crate::storage::{Arena, Buckets, Chained, Ix, Key, Links, List, Table, listed};
use crate::{Capacity, Error, Place, Result};

#[derive(Clone, Copy, Default)]
pub(crate) struct Ban {
    job: Ix<Job>,
    site: Ix<Site>,
    chain: Option<Ix<Ban>>,
    links: Links<Ban>,
}

listed!(OfJob, Ban, links);

/// One job's part of the blacklist.
pub(crate) type Bans = List<Ban, OfJob>;

impl Chained for Ban {
    fn key(&self) -> Key {
        pair_key(self.job, self.site)
    }

    fn chain(&self) -> Option<Ix<Self>> {
        self.chain
    }

    fn set_chain(&mut self, next: Option<Ix<Self>>) {
        self.chain = next;
    }
}

pub(crate) struct Blacklist<'m> {
    table: Table<'m, Ban>,
    index: Buckets<'m, Ban>,
}

impl<'m> Blacklist<'m> {
    pub const fn bytes(bans: u32) -> usize {
        Table::<Ban>::bytes(bans).saturating_add(Buckets::<Ban>::bytes(bans))
    }

    pub fn new(arena: &mut Arena<'m>, bans: u32) -> Option<Self> {
        Some(Self { table: Table::new(arena, bans)?, index: Buckets::new(arena, bans)? })
    }

    pub fn copy_from(&mut self, source: &Blacklist<'_>) -> Option<()> {
        self.table.copy_from(&source.table)?;
        self.index.index_all(&mut self.table);
        Some(())
    }

    pub fn len(&self) -> u32 {
        self.table.len()
    }

    fn find(&self, job: Ix<Job>, site: Ix<Site>) -> Option<Ix<Ban>> {
        self.index.find(&self.table, pair_key(job, site))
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
                self.index.insert(&mut self.table, ban);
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
        bans.remove(&mut self.table, ban);
        self.index.remove(&mut self.table, ban);
        sites.release(self.table[ban].site);
        self.table.remove(ban);
    }
}
