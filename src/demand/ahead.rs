//! Hints for the records that a call is about to need. Nothing here changes what the kernel does.

use super::counts::{AtSite, CountList, Entry, OfRequest};
use super::{Demand, Request, Site};
use crate::storage::{Hash, Ix, List, Records};

impl Demand<'_> {
    /// For [`Self::entry`].
    pub fn prefetch_search(&self, request: Ix<Request>, site: Ix<Site>) {
        self.index.prefetch(Hash::of_pair(request, site));
    }

    /// Setting a count follows a chain of four reads. Taking all the counts along it a link at a
    /// time waits for memory four times in all.
    pub fn prefetch_counts(&self, request: Ix<Request>, counts: impl CountList) {
        let located =
            counts.clone().filter_map(|(place, count)| Some((self.sites.guess(place)?, count)));
        let guess = |site| self.index.guess(Hash::of_pair(request, site));
        counts.for_each(|(place, _)| self.sites.prefetch_search(place));
        for (site, _) in located.clone() {
            self.sites.table.prefetch(site);
            self.prefetch_search(request, site);
        }
        for (site, _) in located.clone() {
            match guess(site) {
                Some(entry) => self.entries.prefetch(entry),
                None => self.sites.table[site].wanted.prefetch_first(&self.entries),
            }
        }
        for entry in
            located.filter(|(_, count)| count.is_none()).filter_map(|(site, _)| guess(site))
        {
            List::<Entry, AtSite>::prefetch_neighbours(&self.entries, entry);
            List::<Entry, OfRequest>::prefetch_neighbours(&self.entries, entry);
        }
    }
}
