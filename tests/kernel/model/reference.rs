//! A slow, obvious scheduler. It keeps no sums and no index: for every grant it adds up, sorts and
//! scans everything again.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use hsmrpl::*;

pub struct Node {
    pub config: NodeConfig,
    /// The jobs for which its localization ID is 0.
    pub missed_for: BTreeSet<JobId>,
    pub missed: bool,
}

pub struct Queue {
    pub id: QueueId,
    pub parent: Option<QueueId>,
    pub config: QueueConfig,
}

pub struct Job {
    pub id: JobId,
    pub config: JobConfig,
    pub avoids: BTreeSet<Place>,
    pub task_times: Vec<u64>,
    pub has_named_places: bool,
    pub passed_over: Option<Instant>,
    pub last_waited: Instant,
}

pub struct Request {
    pub id: RequestId,
    pub job: JobId,
    pub config: RequestConfig,
    pub total: Count,
    pub counts: BTreeMap<Place, Count>,
}

pub struct Task {
    pub id: TaskId,
    pub job: JobId,
    pub node: NodeId,
    pub config: RequestConfig,
    pub started: Instant,
}

/// Everything is listed in order of arrival, and the sorts are stable.
#[derive(Default)]
pub struct Model {
    pub nodes: BTreeMap<NodeId, Node>,
    pub queues: Vec<Queue>,
    pub jobs: Vec<Job>,
    pub requests: Vec<Request>,
    pub tasks: Vec<Task>,
    pub now: Instant,
    /// What was free in the cluster when the present heartbeat began.
    pub unused: Resources,
}

fn sum<'a>(sizes: impl Iterator<Item = &'a Resources>) -> Resources {
    sizes.fold(Resources::ZERO, |sum, size| sum.plus(size))
}

impl Model {
    pub fn job(&mut self, id: JobId) -> &mut Job {
        self.jobs.iter_mut().find(|job| job.id == id).unwrap()
    }

    pub fn queue(&self, id: QueueId) -> &Queue {
        self.queues.iter().find(|queue| queue.id == id).unwrap()
    }

    pub fn children(&self, id: QueueId) -> Vec<&Queue> {
        self.queues.iter().filter(|queue| queue.parent == Some(id)).collect()
    }

    pub fn path(&self, id: QueueId) -> Vec<&Queue> {
        std::iter::successors(Some(self.queue(id)), |queue| queue.parent.map(|id| self.queue(id)))
            .collect()
    }

    pub fn used(&self, counted: impl Fn(&Task) -> bool) -> Resources {
        sum(self.tasks.iter().filter(|task| counted(task)).map(|task| &task.config.size))
    }

    fn used_in(&self, queue: QueueId, counted: impl Fn(&Task) -> bool) -> Resources {
        let is_inside =
            |job: &Job| self.path(job.config.queue).iter().any(|above| above.id == queue);
        self.used(|task| {
            counted(task) && self.jobs.iter().any(|job| job.id == task.job && is_inside(job))
        })
    }

    pub fn usage(&self, queue: QueueId) -> Resources {
        self.used_in(queue, |_| true)
    }

    pub fn capacity(&self) -> Resources {
        sum(self.nodes.values().map(|node| &node.config.capacity))
    }

    pub fn waiting(&self, job: JobId) -> Vec<&Request> {
        let mut requests: Vec<_> = self
            .requests
            .iter()
            .filter(|request| request.job == job && request.total.tasks > 0)
            .collect();
        requests.sort_by_key(|request| (request.config.priority, request.config.id));
        requests
    }

    fn job_demand(&self, job: JobId) -> u64 {
        let wanted = self
            .waiting(job)
            .into_iter()
            .map(|request| request.config.size.memory() * u64::from(request.total.tasks));
        wanted.sum::<u64>() + self.used(|task| task.job == job).memory()
    }

    fn demand(&self, queue: &Queue) -> u64 {
        let of_jobs = self
            .jobs
            .iter()
            .filter(|job| job.config.queue == queue.id)
            .map(|job| self.job_demand(job.id));
        let of_children = self.children(queue.id).into_iter().map(|child| self.demand(child));
        of_jobs.chain(of_children).sum::<u64>().min(maximum(queue).memory())
    }

    /// Lower goes first.
    fn fair_key(
        &self,
        sharing: Sharing,
        usage: Resources,
        config: &QueueConfig,
        demand: u64,
    ) -> Vec<f64> {
        let ratio =
            |part: u64, whole: u64| if part == 0 { 0.0 } else { part as f64 / whole as f64 };
        let (weightless, weight) =
            if config.weight == 0.0 { (1.0, 1.0) } else { (0.0, f64::from(config.weight)) };
        if sharing == Sharing::Memory {
            let minimum = config.minimum.memory().min(demand);
            return match usage.memory() {
                used if used < minimum => {
                    vec![-1.0, ratio(used, minimum), weightless, used as f64 / weight]
                }
                used => vec![weightless, used as f64 / weight],
            };
        }
        let share = |kind: usize| ratio(usage.0[kind], self.capacity().0[kind]);
        let [dominant, other] = if share(1) > share(0) { [1, 0] } else { [0, 1] };
        if usage.0[dominant] < config.minimum.0[dominant] {
            vec![
                -1.0,
                ratio(usage.0[dominant], config.minimum.0[dominant]),
                ratio(usage.0[other], config.minimum.0[other]),
            ]
        } else {
            vec![weightless, share(dominant) / weight, share(other) / weight]
        }
    }

    pub fn leaves_in_order(&self, queue: &Queue) -> Vec<QueueId> {
        let mut children = self.children(queue.id);
        if children.is_empty() {
            return vec![queue.id];
        }
        let key = |child: &Queue| {
            (
                self.fair_key(
                    queue.config.sharing,
                    self.usage(child.id),
                    &child.config,
                    self.demand(child),
                ),
                child.config.order,
            )
        };
        children.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
        children.into_iter().flat_map(|child| self.leaves_in_order(child)).collect()
    }

    /// Eq. 4, without the means. Ages are left out: the exponent of Eq. 1 is zero in every history.
    fn dynamic_priority(&self, job: &Job, exponents: Exponents) -> f64 {
        let mean_ms = job.task_times.iter().sum::<u64>().checked_div(job.task_times.len() as u64);
        let tasks: u32 = self.waiting(job.id).iter().map(|request| request.total.tasks).sum();
        (mean_ms.unwrap_or(job.config.expected_task_ms).max(1) as f64).powf(exponents.beta)
            * f64::from(tasks).powf(exponents.gamma)
    }

    pub fn jobs_in_order(&self, leaf: QueueId) -> Vec<JobId> {
        let config = self.queue(leaf).config;
        let mut jobs: Vec<_> = self
            .jobs
            .iter()
            .filter(|job| {
                job.config.queue == leaf && job.config.runnable && !self.waiting(job.id).is_empty()
            })
            .collect();
        jobs.sort_by(|a, b| match config.policy {
            Policy::Fifo => Ordering::Equal,
            Policy::Fair => {
                let key = |job: &Job| {
                    self.fair_key(
                        config.sharing,
                        self.used(|task| task.job == job.id),
                        &QueueConfig::default(),
                        1,
                    )
                };
                key(a).partial_cmp(&key(b)).unwrap()
            }
            Policy::Paper | Policy::Hsmrpl => {
                let [a, b] =
                    [a, b].map(|job| self.dynamic_priority(job, config.exponents.unwrap()));
                if (a / b - 1.0).abs() < 1e-12 { Ordering::Equal } else { b.total_cmp(&a) }
            }
        });
        jobs.sort_by_key(|job| Reverse(job.config.priority));
        jobs.into_iter().map(|job| job.id).collect()
    }

    /// The locality that a request would have on a node, if it may run there at all.
    pub fn locality(&self, request: &Request, node: &NodeConfig) -> Option<Locality> {
        let job = self.jobs.iter().find(|job| job.id == request.job).unwrap();
        let (size, leaf) = (&request.config.size, self.queue(job.config.queue));
        let within_maxima = self
            .path(leaf.id)
            .iter()
            .all(|queue| self.usage(queue.id).plus(size).fits_in(&maximum(queue)));
        let within_master_share = leaf
            .config
            .master_share
            .filter(|_| request.config.role == Role::Master)
            .is_none_or(|share| {
                let (unused, masters) =
                    (self.unused, self.used_in(leaf.id, |task| task.config.role == Role::Master));
                (0..2).all(|kind| {
                    (masters.plus(size).0[kind] as f64)
                        <= (unused.0[kind].min(maximum(leaf).0[kind]) as f64 * f64::from(share))
                            .ceil()
                })
            });
        let rack = node.rack.unwrap();
        if !size.fits_in(&node.capacity)
            || !within_maxima
            || !within_master_share
            || job.avoids.contains(&node.host)
            || job.avoids.contains(&rack)
        {
            return None;
        }
        let [on_host, on_rack] =
            [node.host, rack].map(|place| request.counts.get(&place).copied().unwrap_or_default());
        match (on_host.tasks, on_rack.tasks) {
            (1.., 1..) => Some(Locality::Node),
            _ if !on_rack.relaxed => None,
            (_, 1..) => Some(Locality::Rack),
            _ if !request.total.relaxed => None,
            _ if request.counts.values().all(|count| count.tasks == 0) => Some(Locality::Unplaced),
            _ => Some(Locality::Remote),
        }
    }

    /// The bounded wait of the default policy.
    pub fn settles_for(
        &self,
        request: &Request,
        locality: Locality,
        passed_over: Option<Instant>,
    ) -> bool {
        let places: Vec<_> = request
            .counts
            .iter()
            .filter(|(_, count)| count.tasks > 0)
            .map(|(&place, _)| place)
            .collect();
        let has_live_host = self.nodes.values().any(|node| places.contains(&node.config.host));
        let all_live_racks = places
            .iter()
            .all(|&place| self.nodes.values().any(|node| node.config.rack == Some(place)));
        let waited_ms = passed_over.map_or(0, |since| self.now.since(since));
        match locality {
            Locality::Rack => !has_live_host || waited_ms >= 2000,
            _ => (!has_live_host && !all_live_racks) || waited_ms >= 3000,
        }
    }
}

fn maximum(queue: &Queue) -> Resources {
    Resources(std::array::from_fn(|kind| {
        queue.config.maximum.0[kind].max(queue.config.minimum.0[kind])
    }))
}
