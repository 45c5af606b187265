//! What jobs want, and where.
//!
//! Counts are the common form. Tasks that are added one by one are kept as counts too, with a list
//! behind each count that names them, so the policy never sees the difference.

mod blacklist;
mod counts;
mod requests;
mod sites;
mod tasks;

pub(crate) use blacklist::{Bans, Blacklist};
use counts::Entry;
pub(crate) use counts::Reach;
pub(crate) use requests::{AllOfJob, Form, Request, WaitingInJob};
pub use requests::{Count, RequestConfig, Role};
pub(crate) use sites::{Site, Sites};
pub use tasks::MAX_REPLICAS;
use tasks::Replica;
pub(crate) use tasks::{DataSites, Run, Taken, Task};

use crate::storage::{Arena, Buckets, Ix, Table, total_bytes};
use crate::{Error, Limits, RequestId, Result, TaskId};

pub(crate) struct Demand<'m> {
    pub requests: Table<'m, Request>,
    pub tasks: Table<'m, Task>,
    pub sites: Sites<'m>,
    pub blacklist: Blacklist<'m>,
    pub entries: Table<'m, Entry>,
    pub replicas: Table<'m, Replica>,
    index: Buckets<'m, Entry>,
}

impl<'m> Demand<'m> {
    pub const fn bytes(limits: &Limits) -> usize {
        total_bytes(&[
            Table::<Request>::bytes(limits.requests),
            Table::<Task>::bytes(limits.tasks),
            Sites::bytes(limits.places),
            Blacklist::bytes(limits.blacklist),
            Table::<Entry>::bytes(limits.counts),
            Table::<Replica>::bytes(limits.replicas),
            Buckets::<Entry>::bytes(limits.counts),
        ])
    }

    pub fn new(arena: &mut Arena<'m>, limits: &Limits) -> Option<Self> {
        Some(Self {
            requests: Table::new(arena, limits.requests)?,
            tasks: Table::new(arena, limits.tasks)?,
            sites: Sites::new(arena, limits.places)?,
            blacklist: Blacklist::new(arena, limits.blacklist)?,
            entries: Table::new(arena, limits.counts)?,
            replicas: Table::new(arena, limits.replicas)?,
            index: Buckets::new(arena, limits.counts)?,
        })
    }

    pub fn copy_from(&mut self, source: &Demand<'_>) -> Option<()> {
        self.requests.copy_from(&source.requests)?;
        self.tasks.copy_from(&source.tasks)?;
        self.sites.copy_from(&source.sites)?;
        self.blacklist.copy_from(&source.blacklist)?;
        self.entries.copy_from(&source.entries)?;
        self.index.index_all(&mut self.entries);
        self.replicas.copy_from(&source.replicas)
    }

    pub fn resolve(&self, request: RequestId) -> Result<Ix<Request>> {
        let index = self.requests.resolve(request.0);
        index.filter(|&index| self.requests[index].form != Form::Retired).ok_or(Error::StaleHandle)
    }

    pub fn resolve_task(&self, task: TaskId) -> Result<Ix<Task>> {
        self.tasks.resolve(task.0).ok_or(Error::StaleHandle)
    }
}
