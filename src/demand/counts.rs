//! Demand as YARN states it: so many on this host, so many on this rack.

use super::sites::Site;
use super::{Count, Demand, Request};
use crate::error::ensure;
use crate::nodes::Address;
use crate::policy::Window;
use crate::storage::{Hash, Ix, Links, List, Narrow, listed};
use crate::{Capacity, Error, Locality, Place, Result};

/// One request's count at one site. There are millions, and two fill a cache line.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub request: Ix<Request>,
    site: Ix<Site>,
    tasks: u32,
    relaxed: bool,
    /// Grants since the master last called.
    pub granted: Window<u8>,
    site_links: Links<Entry>,
    request_links: Links<Entry>,
}

listed!(AtSite, Entry, site_links);
listed!(OfRequest, Entry, request_links);

impl Entry {
    pub fn count(&self) -> Count {
        Count { tasks: self.tasks, relaxed: self.relaxed }
    }
}

/// What a request's entries add up to.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Tally {
    pub entries: Narrow,
    strict: Narrow,
    /// Entries above zero. The fields below count only these.
    pub wanted: Narrow,
    /// Tasks wanted on hosts that have a node, once per replica. Wraps.
    pub on_live_hosts: u32,
    live_racks: Narrow,
    pub relaxed_racks: Narrow,
}

impl Tally {
    /// Adds an entry's part, or takes it off if `sign` is -1.
    fn include(&mut self, sign: i32, count: Count, site: &Site) {
        let add = |sum: &mut Narrow, is_one: bool| {
            *sum = sum.wrapping_add(Narrow::from(is_one).wrapping_mul(sign as Narrow))
        };
        let live_rack = count.tasks > 0 && site.racked_nodes > 0;
        add(&mut self.entries, true);
        add(&mut self.strict, !count.relaxed);
        add(&mut self.wanted, count.tasks > 0);
        add(&mut self.live_racks, live_rack);
        add(&mut self.relaxed_racks, live_rack && count.relaxed);
        // Capped, so that no honest number of hosts can wrap the sum to zero.
        let on_live_host = if site.hosted_nodes > 0 { count.tasks.min(1 << 15) } else { 0 };
        self.on_live_hosts =
            self.on_live_hosts.wrapping_add_signed(sign * on_live_host.cast_signed());
    }

    pub fn prefers_no_place(&self) -> bool {
        self.wanted == 0
    }

    pub fn names_only_live_racks(&self) -> bool {
        self.wanted == self.live_racks
    }
}

/// Counts for hosts and racks. `None` removes one.
pub trait CountList: ExactSizeIterator<Item = (Place, Option<Count>)> + Clone {}

impl<I: ExactSizeIterator<Item = (Place, Option<Count>)> + Clone> CountList for I {}

/// How a request could use a node.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// It has data there.
    Local(Ix<Entry>),
    /// It prefers no place.
    Unplaced,
    /// Its data is elsewhere, perhaps on the same rack.
    Away,
    /// Strict locality forbids it.
    Barred,
}

impl Demand<'_> {
    pub fn entry(&self, request: Ix<Request>, site: Ix<Site>) -> Option<Ix<Entry>> {
        self.index.find(Hash::of_pair(request, site), |entry| {
            (self.entries[entry].request, self.entries[entry].site) == (request, site)
        })
    }

    pub fn count(&self, request: Ix<Request>, site: Option<Ix<Site>>) -> Option<Count> {
        Some(self.entries[self.entry(request, site?)?].count())
    }

    /// YARN's rules of locality. A host's count holds only while its rack has one too.
    pub fn reach(&self, index: Ix<Request>, node: Address) -> Reach {
        let Request { total, tally, .. } = &self.requests[index];
        if tally.prefers_no_place() && tally.strict == 0 {
            return if total.relaxed { Reach::Unplaced } else { Reach::Barred };
        }
        let host = self.entry(index, node.host).filter(|&entry| self.entries[entry].tasks > 0);
        if host.is_none() && total.relaxed && tally.strict == 0 {
            return Reach::Away;
        }
        let rack = self.count(index, node.rack).unwrap_or_default();
        match host {
            Some(entry) if rack.tasks > 0 || node.rack.is_none() => Reach::Local(entry),
            _ if !rack.relaxed || (rack.tasks == 0 && !total.relaxed) => Reach::Barred,
            _ if tally.prefers_no_place() => Reach::Unplaced,
            _ => Reach::Away,
        }
    }

    /// The locality that a grant would have. Apart from [`Self::reach`] because most requests that
    /// are looked at get no grant, and this takes another search.
    pub fn locality(&self, request: Ix<Request>, reach: Reach, node: Address) -> Locality {
        match reach {
            Reach::Local(_) => Locality::Node,
            Reach::Unplaced => Locality::Unplaced,
            _ if self.count(request, node.rack).is_some_and(|rack| rack.tasks > 0) => {
                Locality::Rack
            }
            _ => Locality::Remote,
        }
    }

    /// With [`Self::next_wanted`], the counts above zero at a site, in no order.
    pub fn first_wanted(&self, site: Ix<Site>) -> Option<Ix<Entry>> {
        self.sites.table[site].wanted.first()
    }

    pub fn next_wanted(&self, entry: Ix<Entry>) -> Option<Ix<Entry>> {
        List::<Entry, AtSite>::next(&self.entries, entry)
    }

    /// Sets or removes an entry. Returns whether anything changed.
    pub fn set_count(
        &mut self,
        request: Ix<Request>,
        place: Place,
        count: Option<Count>,
    ) -> Result<bool> {
        let entry = self.sites.find(place).and_then(|site| self.entry(request, site));
        let changed = entry.map(|entry| self.entries[entry].count()) != count;
        match (entry, count) {
            (Some(entry), Some(count)) => self.rewrite(entry, count),
            (Some(entry), None) => self.erase(entry),
            (None, Some(count)) => {
                let site = self.sites.hold_place(place)?;
                let made = self.create(request, site, count);
                self.sites.release(site);
                made?;
            }
            (None, None) => {}
        }
        Ok(changed)
    }

    /// Whether there is room to set all of these, even if those that remove a count came last.
    pub fn ensure_room_to_set(&self, request: Ix<Request>, counts: impl CountList) -> Result<()> {
        let sites =
            counts.clone().filter_map(|(place, count)| count.map(|_| self.sites.find(place)));
        let fits = |room: u32, is_new: &dyn Fn(&Option<Ix<Site>>) -> bool| {
            counts.len() <= room as usize || sites.clone().filter(is_new).count() <= room as usize
        };
        ensure(fits(self.sites.table.room(), &Option::is_none), Error::Full(Capacity::Places))?;
        let is_new = |&site: &_| self.count(request, site).is_none();
        ensure(fits(self.entries.room(), &is_new), Error::Full(Capacity::Counts))
    }

    pub fn clear_counts(&mut self, request: Ix<Request>) {
        while let Some(entry) = self.requests[request].entries.first() {
            self.erase(entry);
        }
    }

    /// One task more at a site. An entry that has to be made gets the given `relaxed`.
    pub(super) fn raise(
        &mut self,
        request: Ix<Request>,
        site: Ix<Site>,
        relaxed: bool,
    ) -> Result<Ix<Entry>> {
        let Some(entry) = self.entry(request, site) else {
            return self.create(request, site, Count { tasks: 1, relaxed });
        };
        let count = self.entries[entry].count();
        self.rewrite(entry, Count { tasks: count.tasks.saturating_add(1), ..count });
        Ok(entry)
    }

    /// One task fewer. As in YARN, an entry that runs out vanishes, and its strictness with it.
    pub(super) fn lower(&mut self, entry: Ix<Entry>) {
        match self.entries[entry].count() {
            Count { tasks: 0 | 1, .. } => self.erase(entry),
            count => self.rewrite(entry, Count { tasks: count.tasks - 1, ..count }),
        }
    }

    fn create(&mut self, request: Ix<Request>, site: Ix<Site>, count: Count) -> Result<Ix<Entry>> {
        let blank = Entry { request, site, relaxed: true, ..Entry::default() };
        let entry = self.entries.insert(blank).ok_or(Error::Full(Capacity::Counts))?;
        self.sites.hold(site);
        self.index.insert(Hash::of_pair(request, site), entry);
        self.requests[request].entries.push_front(&mut self.entries, entry);
        self.requests[request].tally.entries += 1;
        self.rewrite(entry, count);
        Ok(entry)
    }

    fn rewrite(&mut self, index: Ix<Entry>, new: Count) {
        let entry = &mut self.entries[index];
        let old = entry.count();
        (entry.tasks, entry.relaxed) = (new.tasks, new.relaxed);
        let (site, tally) =
            (&mut self.sites.table[entry.site], &mut self.requests[entry.request].tally);
        tally.include(-1, old, site);
        tally.include(1, new, site);
        match (old.tasks, new.tasks) {
            (0, 1..) => {
                site.wanted.push_front(&mut self.entries, index);
                site.wanted_len += 1;
            }
            (1.., 0) => {
                site.wanted.remove(&mut self.entries, index);
                site.wanted_len -= 1;
            }
            _ => {}
        }
    }

    fn erase(&mut self, entry: Ix<Entry>) {
        self.rewrite(entry, Count::default());
        let Entry { request, site, .. } = self.entries[entry];
        self.requests[request].tally.entries -= 1;
        self.requests[request].entries.remove(&mut self.entries, entry);
        self.index.remove(Hash::of_pair(request, site), entry);
        self.entries.remove(entry);
        self.sites.release(site);
    }

    /// Changes which nodes a site has. `touched` hears of each request whose tally may have changed.
    pub fn populate(
        &mut self,
        index: Ix<Site>,
        change: impl FnOnce(&mut Site),
        mut touched: impl FnMut(&Request),
    ) {
        let before = self.sites.table[index];
        change(&mut self.sites.table[index]);
        let after = &self.sites.table[index];
        if (before.hosted_nodes > 0, before.racked_nodes > 0)
            == (after.hosted_nodes > 0, after.racked_nodes > 0)
        {
            return;
        }
        for entry in after.wanted.iter(&self.entries).map(|entry| &self.entries[entry]) {
            let request = &mut self.requests[entry.request];
            request.tally.include(-1, entry.count(), &before);
            request.tally.include(1, entry.count(), after);
            touched(request);
        }
    }

    /// Whether every tally and list length agrees with the entries.
    pub fn counts_are_sound(&self) -> bool {
        let tallied = |request: &Request| {
            request.entries.iter(&self.entries).fold(Tally::default(), |mut tally, entry| {
                tally.include(
                    1,
                    self.entries[entry].count(),
                    &self.sites.table[self.entries[entry].site],
                );
                tally
            })
        };
        let is_found = |&index: &Ix<Entry>| {
            self.entry(self.entries[index].request, self.entries[index].site) == Some(index)
        };
        self.requests.iter().all(|(_, request)| request.tally == tallied(request))
            && self.index.iter().filter(is_found).count() == self.entries.len() as usize
            && self
                .sites
                .iter()
                .all(|site| site.wanted.iter(&self.entries).count() == site.wanted_len as usize)
    }
}
