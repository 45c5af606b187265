//! Requests, and demand given as counts.

use super::Kernel;
use crate::demand::{Form, Request};
use crate::error::ensure;
use crate::storage::Ix;
use crate::{
    Capacity, Count, CountList, Error, Instant, JobId, Place, RequestConfig, RequestId, Resources,
    Result,
};

/// How many counts are fetched from memory together.
const COUNTS_AT_ONCE: usize = 64;

impl Kernel<'_> {
    /// Adds a request that wants nothing yet. Give its demand with [`Kernel::add_task`], or with
    /// [`Kernel::set_total`] and [`Kernel::set_count`].
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::Full`]; [`Error::OutOfRange`] for a size of nothing, as any
    /// number of such tasks would fit a node.
    pub fn add_request(&mut self, job: JobId, config: &RequestConfig) -> Result<RequestId> {
        let job = self.jobs.resolve(job)?;
        ensure(config.size != Resources::ZERO, Error::OutOfRange("a task's size"))?;
        let requests = &mut self.demand.requests;
        let request = requests
            .insert(Request::new(job, *config, self.state.requests_added))
            .ok_or(Error::Full(Capacity::Requests))?;
        self.state.requests_added = self.state.requests_added.wrapping_add(1);
        self.jobs[job].requests.push_front(requests, request);
        Ok(RequestId(requests.handle(request)))
    }

    /// Removes a request with its demand and its reservations. Tasks that run go on running.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn remove_request(&mut self, request: RequestId) -> Result<()> {
        let request = self.demand.resolve(request)?;
        self.set_wanted(request, 0);
        self.demand.withdraw(request);
        self.demand.requests[request].form = Form::Retired;
        let mut next = self.jobs[self.demand.requests[request].job].reserved.first();
        while let Some(node) = next {
            next = self.cluster.next_reserved(node);
            if self.cluster.nodes[node].reservation == Some(request) {
                self.reserve(node, None);
            }
        }
        self.delete_if_spent(request);
        Ok(())
    }

    pub(super) fn delete_if_spent(&mut self, index: Ix<Request>) {
        if let Request { form: Form::Retired, running: 0, job, .. } = self.demand.requests[index] {
            self.jobs[job].requests.remove(&mut self.demand.requests, index);
            self.demand.delete_request(index);
        }
    }

    /// Sets how many tasks a request wants in all: YARN's count for `*`. At zero the request wants
    /// nothing, whatever its other counts say; they are kept.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MixedDemand`].
    pub fn set_total(&mut self, request: RequestId, total: Count, now: Instant) -> Result<()> {
        let index = self.resolve_in_form(request, Form::Counts)?;
        self.state.clock.advance(now);
        let request = &mut self.demand.requests[index];
        request.pace.receive_total(&self.jobs[request.job].polls, total.tasks);
        if request.total != total {
            request.total.relaxed = total.relaxed;
            self.set_wanted(index, total.tasks);
            self.note_demand(index, Form::Counts);
        }
        Ok(())
    }

    /// Sets how many of a request's tasks prefer a host or a rack; `None` removes the count.
    ///
    /// A count of zero takes memory. It differs from none only if it is strict, or under delay
    /// scheduling, where any count makes a request hold out.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MixedDemand`], [`Error::Full`].
    pub fn set_count(
        &mut self,
        request: RequestId,
        place: Place,
        count: Option<Count>,
    ) -> Result<()> {
        let request = self.resolve_in_form(request, Form::Counts)?;
        if self.demand.set_count(request, place, count)? {
            self.note_demand(request, Form::Counts);
        }
        Ok(())
    }

    /// [`Kernel::set_count`] for several places, in order. On a large cluster it is much faster.
    ///
    /// # Errors
    /// Those of `set_count`. There must be room for all new counts before any is removed.
    pub fn set_counts(&mut self, request: RequestId, mut counts: impl CountList) -> Result<()> {
        let index = self.resolve_in_form(request, Form::Counts)?;
        self.demand.ensure_room_to_set(index, counts.clone())?;
        self.jobs.prefetch(self.demand.requests[index].job);
        while counts.len() > 0 {
            if self.demand.outgrows_caches() {
                self.demand.prefetch_counts(index, counts.clone().take(COUNTS_AT_ONCE));
            }
            for (place, count) in counts.by_ref().take(COUNTS_AT_ONCE) {
                self.set_count(request, place, count)?;
            }
        }
        Ok(())
    }

    /// Removes a request's counts for all hosts and racks. Its total stays.
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::MixedDemand`].
    pub fn clear_counts(&mut self, request: RequestId) -> Result<()> {
        let request = self.resolve_in_form(request, Form::Counts)?;
        if self.demand.requests[request].tally.entries > 0 {
            self.demand.clear_counts(request);
            self.note_demand(request, Form::Counts);
        }
        Ok(())
    }

    pub(super) fn resolve_in_form(&self, request: RequestId, form: Form) -> Result<Ix<Request>> {
        let index = self.demand.resolve(request)?;
        ensure(
            [Form::Undecided, form].contains(&self.demand.requests[index].form),
            Error::MixedDemand,
        )
        .map(|()| index)
    }

    pub(super) fn set_wanted(&mut self, request: Ix<Request>, tasks: u32) {
        let job = self.demand.requests[request].job;
        if !self.jobs[job].waiting.is_empty() {
            self.jobs[job].last_waited = self.state.clock.now();
        } else if tasks > 0 {
            self.wake(job);
        }
        let Request { config, total, .. } = &self.demand.requests[request];
        self.queues.table[self.jobs[job].leaf].change_wanted(&config.size, total.tasks, tasks);
        self.jobs[job].set_wanted(&mut self.demand.requests, request, tasks);
        self.jobs.unsettle(job);
    }

    /// The caller has changed what a request wants. A job is new, as far as the localization IDs
    /// go, when it first says where its data is.
    pub(super) fn note_demand(&mut self, request: Ix<Request>, form: Form) {
        let request = &mut self.demand.requests[request];
        request.form = form;
        if request.total.tasks > 0 && !request.tally.prefers_no_place() {
            self.jobs[request.job]
                .patience
                .arrived
                .get_or_insert_with(|| self.state.epoch.advance());
        }
        self.jobs.note_change(request.job);
    }
}
