//! Applies a journal to a kernel, turning Java's numbers and names into handles.

use std::mem;

use hsmrpl::{
    Count, Decision, Error, Instant, JobId, Limits, NodeId, Outcome, Place, QueueId, QueueStatus,
    RequestId, Result, TaskId,
};
use hsmrpl_heap::HeapKernel;
use rustc_hash::FxHashMap;

use crate::numbered::Numbered;
use crate::standing;
use crate::wire::{self, Header, Op, Reader};

/// Tiny tasks could otherwise make one heartbeat last for ever.
const MAX_DECISIONS: usize = 1024;

/// The most counts that are gathered for one call.
const MAX_RUN: usize = 1024;

/// How many recurring jobs' task times are remembered.
const HISTORY: u32 = 8192;

struct Job {
    id: JobId,
    requests: Numbered<RequestId>,
    tasks: FxHashMap<u64, TaskId>,
}

pub struct Session {
    heap: HeapKernel,
    limits: Limits,
    nodes: Numbered<NodeId>,
    queues: Numbered<QueueId>,
    jobs: Numbered<Job>,
    /// Kept for its memory.
    counts: Vec<(Place, Option<Count>)>,
}

impl Session {
    pub fn new() -> Result<Self> {
        let heap = HeapKernel::new(Limits { history: HISTORY, ..Limits::default() })?;
        let mut queues = Numbered::default();
        *queues.entry(0)? = Some(heap.get().root_queue());
        Ok(Self {
            limits: heap.get().limits(),
            heap,
            nodes: Numbered::default(),
            queues,
            jobs: Numbered::default(),
            counts: Vec::new(),
        })
    }

    pub fn bytes(&self) -> usize {
        self.heap.bytes()
    }

    /// Working out the size takes longer than an idle heartbeat does.
    pub fn bytes_if_grown(&mut self) -> Option<usize> {
        let limits = self.heap.get().limits();
        (mem::replace(&mut self.limits, limits) != limits).then(|| self.bytes())
    }

    /// Stops at the first entry that fails, and says which.
    pub fn apply(
        &mut self,
        journal: &[i64],
        now: Instant,
        reply: &mut Vec<i64>,
    ) -> std::result::Result<(), String> {
        let mut entry = Reader(journal);
        while !entry.0.is_empty() {
            let header = entry.header().map_err(|error| error.to_string())?;
            Call { session: self, header, entry: &mut entry, now, reply }.run().map_err(
                |error| {
                    let Header { op, subject, request } = header;
                    format!("{op:?} of number {subject}, request {request}: {error}")
                },
            )?;
        }
        Ok(())
    }
}

/// One entry of a journal, whose header has been read. Each method is one [`Op`].
struct Call<'a, 'j> {
    session: &'a mut Session,
    header: Header,
    entry: &'a mut Reader<'j>,
    now: Instant,
    reply: &'a mut Vec<i64>,
}

impl Call<'_, '_> {
    fn run(&mut self) -> Result<()> {
        match self.header.op {
            Op::Configure => self.configure(),
            Op::PutNode => self.put_node(),
            Op::RemoveNode => self.remove_node(),
            Op::Reserve => self.reserve(),
            Op::Unreserve => self.unreserve(),
            Op::PutQueue => self.put_queue(),
            Op::RemoveQueue => self.remove_queue(),
            Op::SetShare => self.set_share(),
            Op::PutJob => self.put_job(),
            Op::RemoveJob => self.remove_job(),
            Op::SetBlacklisted => self.set_blacklisted(),
            Op::ClearBlacklist => self.clear_blacklist(),
            Op::Poll => self.poll(),
            Op::AddRequest => self.add_request(),
            Op::RemoveRequest => self.remove_request(),
            Op::SetTotal => self.set_total(),
            Op::SetCount => self.set_count(),
            Op::ClearCounts => self.clear_counts(),
            Op::NameTask => self.name_task(),
            Op::StartTask => self.start_task(),
            Op::EndTask => self.end_task(),
            Op::CancelTasks => self.cancel_tasks(),
            Op::Refuse => self.refuse(),
            Op::RefuseReservation => self.refuse_reservation(),
            Op::Heartbeat => self.heartbeat(),
            Op::Select => self.select(),
            Op::GetJob => self.get_job(),
            Op::GetTotal => self.get_total(),
            Op::GetCount => self.get_count(),
            Op::GetRanking => self.get_ranking(),
            Op::GetOccupancy => self.get_occupancy(),
            Op::GetStanding => self.get_standing(),
            Op::GetNodeSpeed => self.get_node_speed(),
            Op::GetDemand => self.get_demand(),
            Op::Audit => self.session.heap.call(|kernel| kernel.audit()),
        }
    }

    fn node(&mut self) -> Result<NodeId> {
        self.session.nodes.get(self.header.subject).copied()
    }

    fn queue(&mut self) -> Result<QueueId> {
        self.session.queues.get(self.header.subject).copied()
    }

    fn job(&mut self) -> Result<&mut Job> {
        self.session.jobs.get(self.header.subject)
    }

    fn request(&mut self) -> Result<RequestId> {
        let number = self.header.request;
        self.job()?.requests.get(number).copied()
    }

    fn read_node(&mut self) -> Result<NodeId> {
        self.session.nodes.get(self.entry.number()?).copied()
    }

    fn configure(&mut self) -> Result<()> {
        let settings = self.entry.settings()?;
        self.session.heap.call(|kernel| kernel.configure(settings))
    }

    fn put_node(&mut self) -> Result<()> {
        let (config, Session { heap, nodes, .. }) = (self.entry.node()?, &mut *self.session);
        match nodes.entry(self.header.subject)? {
            Some(node) => heap.call(|kernel| kernel.update_node(*node, &config)),
            free => heap.call(|kernel| kernel.add_node(&config)).map(|node| *free = Some(node)),
        }
    }

    fn remove_node(&mut self) -> Result<()> {
        let node = self.session.nodes.remove(self.header.subject)?;
        self.session.heap.call(|kernel| kernel.remove_node(node))
    }

    fn reserve(&mut self) -> Result<()> {
        let (request, node) = (self.request()?, self.read_node()?);
        self.session.heap.call(|kernel| kernel.set_reservation(node, Some(request)))
    }

    fn unreserve(&mut self) -> Result<()> {
        let node = self.node()?;
        self.session.heap.call(|kernel| kernel.set_reservation(node, None))
    }

    fn put_queue(&mut self) -> Result<()> {
        let Session { heap, queues, .. } = &mut *self.session;
        let (parent, config) = (queues.get(self.entry.number()?).copied(), self.entry.queue()?);
        match queues.entry(self.header.subject)? {
            Some(queue) => heap.call(|kernel| kernel.update_queue(*queue, &config)),
            free => heap
                .call(|kernel| kernel.add_queue(parent?, &config))
                .map(|queue| *free = Some(queue)),
        }
    }

    fn remove_queue(&mut self) -> Result<()> {
        let queue = self.queue()?;
        self.session.heap.call(|kernel| kernel.remove_queue(queue))?;
        self.session.queues.remove(self.header.subject).map(drop)
    }

    fn set_share(&mut self) -> Result<()> {
        let (queue, share) = (self.queue()?, self.entry.amounts()?);
        self.session.heap.call(|kernel| kernel.set_queue_share(queue, &share))
    }

    fn put_job(&mut self) -> Result<()> {
        let Session { heap, queues, jobs, .. } = &mut *self.session;
        let queue = *queues.get(self.entry.number()?)?;
        let config = self.entry.job(queue, self.header.subject as u64)?;
        match jobs.entry(self.header.subject)? {
            Some(job) => heap.call(|kernel| kernel.update_job(job.id, &config, self.now)),
            free => {
                let id = heap.call(|kernel| kernel.on_job_added(&config, self.now))?;
                *free =
                    Some(Job { id, requests: Numbered::default(), tasks: FxHashMap::default() });
                Ok(())
            }
        }
    }

    fn remove_job(&mut self) -> Result<()> {
        let job = self.session.jobs.remove(self.header.subject)?;
        self.session.heap.call(|kernel| kernel.remove_job(job.id))
    }

    fn set_blacklisted(&mut self) -> Result<()> {
        let (job, place, avoided) = (self.job()?.id, self.entry.place()?, self.entry.flag()?);
        self.session.heap.call(|kernel| kernel.set_blacklisted(job, place, avoided))
    }

    fn clear_blacklist(&mut self) -> Result<()> {
        let job = self.job()?.id;
        self.session.heap.call(|kernel| kernel.clear_blacklist(job))
    }

    fn poll(&mut self) -> Result<()> {
        let job = self.job()?.id;
        self.session.heap.call(|kernel| kernel.on_poll(job, self.now))
    }

    fn add_request(&mut self) -> Result<()> {
        let Session { heap, jobs, .. } = &mut *self.session;
        let (job, config) = (jobs.get(self.header.subject)?, self.entry.request()?);
        let free @ None = job.requests.entry(self.header.request)? else {
            return Err(Error::OutOfRange("a number that is taken"));
        };
        heap.call(|kernel| kernel.add_request(job.id, &config)).map(|request| *free = Some(request))
    }

    fn remove_request(&mut self) -> Result<()> {
        let number = self.header.request;
        let request = self.job()?.requests.remove(number)?;
        self.session.heap.call(|kernel| kernel.remove_request(request))
    }

    fn set_total(&mut self) -> Result<()> {
        let (request, total) = (self.request()?, self.entry.count()?.unwrap_or_default());
        self.session.heap.call(|kernel| kernel.set_total(request, total, self.now))
    }

    /// A run of these for one request is one call.
    fn set_count(&mut self) -> Result<()> {
        let (request, Session { heap, counts, .. }) = (self.request()?, &mut *self.session);
        counts.clear();
        while counts.is_empty() || (counts.len() < MAX_RUN && self.entry.repeats(self.header)) {
            counts.push((self.entry.place()?, self.entry.count()?));
        }
        heap.call(|kernel| kernel.set_counts(request, counts.iter().copied()))
    }

    fn clear_counts(&mut self) -> Result<()> {
        let request = self.request()?;
        self.session.heap.call(|kernel| kernel.clear_counts(request))
    }

    fn name_task(&mut self) -> Result<()> {
        let (task, name) = (TaskId(self.entry.bits()?), self.entry.bits()?);
        self.name(task, name)
    }

    fn start_task(&mut self) -> Result<()> {
        let (request, node, name) = (self.request()?, self.read_node()?, self.entry.bits()?);
        let (started, now) = (wire::instant(self.entry.word()?), self.now);
        let task =
            self.session.heap.call(|kernel| kernel.on_task_started(request, node, started, now))?;
        self.name(task, name)
    }

    /// A name that is reported twice is still one task.
    fn name(&mut self, task: TaskId, name: u64) -> Result<()> {
        let namesake = self.job()?.tasks.insert(name, task).filter(|&old| old != task);
        namesake.map_or(Ok(()), |old| self.end(old, Outcome::Cancelled))
    }

    fn end_task(&mut self) -> Result<()> {
        let (name, outcome) = (self.entry.bits()?, self.entry.outcome()?);
        let task = self.job()?.tasks.remove(&name).ok_or(Error::StaleHandle)?;
        self.end(task, outcome)
    }

    fn cancel_tasks(&mut self) -> Result<()> {
        // The map's order depends on its history, and so would the layout of the kernel's tables.
        let mut tasks: Vec<_> = self.job()?.tasks.drain().map(|(_, task)| task).collect();
        tasks.sort_unstable();
        tasks.into_iter().try_for_each(|task| self.end(task, Outcome::Cancelled))
    }

    fn end(&mut self, task: TaskId, outcome: Outcome) -> Result<()> {
        self.session.heap.call(|kernel| kernel.on_task_ended(task, outcome, self.now))
    }

    fn refuse(&mut self) -> Result<()> {
        let (task, why) = (TaskId(self.entry.bits()?), self.entry.refusal()?);
        self.session.heap.call(|kernel| kernel.refuse(task, why, self.now))
    }

    fn refuse_reservation(&mut self) -> Result<()> {
        let (node, why) = (self.node()?, self.entry.refusal()?);
        self.session.heap.call(|kernel| kernel.refuse_reservation(node, why, self.now))
    }

    fn heartbeat(&mut self) -> Result<()> {
        let (node, free) = (self.node()?, self.entry.amounts()?);
        self.session.heap.call(|kernel| kernel.on_heartbeat(node, &free, self.now))
    }

    fn select(&mut self) -> Result<()> {
        for _ in 0..MAX_DECISIONS {
            let (task, job, request, locality) =
                match self.session.heap.call(|kernel| kernel.select_task())? {
                    Decision::Grant(it) => (it.task, it.job_tag, it.request_tag, it.locality),
                    Decision::Reserve(it) => {
                        (TaskId::default(), it.job_tag, it.request_tag, it.locality)
                    }
                    Decision::Wait(_) => break,
                };
            self.reply.extend([task.0, job, request].map(u64::cast_signed));
            self.reply.push(wire::locality_word(locality));
        }
        Ok(())
    }

    fn get_job(&mut self) -> Result<()> {
        let job = self.job()?.id;
        let status = self.session.heap.get().job_status(job)?;
        self.reply.push(status.config.runnable.into());
        self.reply.extend(status.usage.0.map(u64::cast_signed));
        Ok(())
    }

    fn get_total(&mut self) -> Result<()> {
        let request = self.request()?;
        let total = self.session.heap.get().total(request);
        total.map(|total| self.reply.push(wire::count_word(Some(total))))
    }

    fn get_count(&mut self) -> Result<()> {
        let (request, place) = (self.request()?, self.entry.place()?);
        let count = self.session.heap.get().count(request, place);
        count.map(|count| self.reply.push(wire::count_word(count)))
    }

    /// The subject is the number of jobs that follow.
    fn get_ranking(&mut self) -> Result<()> {
        let ranked = (0..self.header.subject).map(|_| {
            let number: usize = self.entry.number()?;
            let job = self.session.jobs.get(number)?.id;
            Ok((self.session.heap.get().rank(job, self.now)?, number))
        });
        let mut ranked = ranked.collect::<Result<Vec<_>>>()?;
        ranked.sort_unstable();
        self.reply.extend(ranked.iter().map(|&(_, number)| number as i64));
        Ok(())
    }

    fn get_standing(&mut self) -> Result<()> {
        let (job, Session { heap, queues, .. }) = (self.job()?.id, &mut *self.session);
        let number_of = |queue| queues.number_of(&queue);
        heap.call(|kernel| standing::write(kernel, job, self.now, number_of, self.reply))
    }

    fn get_node_speed(&mut self) -> Result<()> {
        let node = self.node()?;
        let speed = self.session.heap.get().node_speed(node);
        speed.map(|speed| self.reply.push(speed.unwrap_or(f32::NAN).to_bits().into()))
    }

    fn get_demand(&mut self) -> Result<()> {
        let leaf = self.queue()?;
        let QueueStatus { usage, wanted, .. } = self.session.heap.get().queue_status(leaf)?;
        self.reply
            .extend(usage.plus(&wanted).0.map(|amount| amount.try_into().unwrap_or(i64::MAX)));
        Ok(())
    }

    fn get_occupancy(&mut self) -> Result<()> {
        let Limits { nodes, queues, jobs, requests, counts, tasks, .. } =
            self.session.heap.get().in_use();
        self.reply.extend([nodes, queues, jobs, requests, counts, tasks].map(i64::from));
        self.reply.push(self.session.bytes() as i64);
        Ok(())
    }
}
