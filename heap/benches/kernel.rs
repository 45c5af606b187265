//! The cost of the kernel alone, called from Rust, on the busy cluster of the cost benchmark.
//!
//! Every node is full. On each heartbeat one task finishes and one is granted; after each round of
//! heartbeats the masters call and top their requests up to 200 tasks with three replicas each.

use std::collections::VecDeque;
use std::time::{Duration, Instant as Stopwatch};

use hsmrpl::{
    Count, Decision, Grant, Instant, JobConfig, JobId, Limits, NodeConfig, NodeId, Outcome, Place,
    Policy, QueueConfig, RequestConfig, RequestId, Resources, Result,
};
use hsmrpl_heap::HeapKernel;

const SIZE: Resources = Resources::new(1024, 1);
const SLOTS: u64 = 8;
const RACK: usize = 40;
const WANTED: u32 = 200;
const TIMED_GRANTS: usize = 100_000;

struct Cluster {
    kernel: HeapKernel,
    nodes: Vec<(NodeId, VecDeque<Grant>)>,
    jobs: Vec<(JobId, RequestId)>,
    random: fastrand::Rng,
    now: Instant,
}

fn host_and_rack(node: usize) -> [Place; 2] {
    [Place(node as u64), Place(u64::MAX - (node / RACK) as u64)]
}

impl Cluster {
    fn new(policy: Policy, nodes: usize, jobs: usize, queues: usize) -> Result<Self> {
        let mut kernel = HeapKernel::new(Limits::default())?;
        let (root, now) = (kernel.get().root_queue(), Instant(0));
        let leaves = (0..queues)
            .map(|_| kernel.call(|kernel| kernel.add_queue(root, &QueueConfig::new(policy))));
        let leaves = leaves.collect::<Result<Vec<_>>>()?;
        let mut cluster =
            Self { kernel, nodes: vec![], jobs: vec![], random: fastrand::Rng::with_seed(1), now };
        for [host, rack] in (0..nodes).map(host_and_rack) {
            let config = NodeConfig { host, rack: Some(rack), capacity: SIZE.times(SLOTS) };
            cluster
                .nodes
                .push((cluster.kernel.call(|kernel| kernel.add_node(&config))?, VecDeque::new()));
        }
        for &leaf in leaves.iter().cycle().take(jobs) {
            let job = cluster
                .kernel
                .call(|kernel| kernel.on_job_added(&JobConfig::new(leaf, now), now))?;
            cluster.jobs.push((
                job,
                cluster.kernel.call(|kernel| kernel.add_request(job, &RequestConfig::new(SIZE)))?,
            ));
        }
        Ok(cluster)
    }

    fn top_up(&mut self) -> Result<()> {
        for &(job, request) in &self.jobs {
            let missing = WANTED - self.kernel.get().total(request)?.tasks;
            for place in
                (0..3 * missing).flat_map(|_| host_and_rack(self.random.usize(..self.nodes.len())))
            {
                let tasks = self.kernel.get().count(request, place)?.map_or(0, |count| count.tasks);
                self.kernel.call(|kernel| {
                    kernel.set_count(request, place, Some(Count::relaxed((tasks + 1).min(WANTED))))
                })?;
            }
            self.kernel
                .call(|kernel| kernel.set_total(request, Count::relaxed(WANTED), self.now))?;
            self.kernel.call(|kernel| kernel.on_poll(job, self.now))?;
        }
        Ok(())
    }

    /// One heartbeat of every node. Returns the grants and the time taken.
    fn round(&mut self) -> Result<(usize, Duration)> {
        self.top_up()?;
        let (start, count, mut grants) = (self.now, self.nodes.len() as u64, 0);
        let stopwatch = Stopwatch::now();
        for ((node, running), index) in self.nodes.iter_mut().zip(1..) {
            self.now = start.plus(1000 * index / count);
            if let Some(oldest) = running.pop_front() {
                self.kernel.call(|kernel| {
                    kernel.on_task_ended(oldest.task, Outcome::Finished, self.now)
                })?;
            }
            let free = SIZE.times(SLOTS - running.len() as u64);
            self.kernel.call(|kernel| kernel.on_heartbeat(*node, &free, self.now))?;
            while let Decision::Grant(grant) = self.kernel.call(|kernel| kernel.select_task())? {
                running.push_back(grant);
                grants += 1;
            }
        }
        Ok((grants, stopwatch.elapsed()))
    }

    /// The median over rounds, after enough of them to replace every task.
    fn nanoseconds_per_grant(&mut self) -> Result<f64> {
        for _ in 0..2 * SLOTS {
            self.round()?;
        }
        let rounds = (0..TIMED_GRANTS / self.nodes.len())
            .map(|_| self.round().map(|(grants, time)| time.as_nanos() as f64 / grants as f64));
        let mut rounds = rounds.collect::<Result<Vec<_>>>()?;
        rounds.sort_by(f64::total_cmp);
        Ok(rounds[rounds.len() / 2])
    }
}

/// An argument such as `5000,2000,20` picks one row.
fn main() -> Result<()> {
    let only = std::env::args().nth(1).filter(|argument| argument != "--bench");
    println!("Nanoseconds per task: its end, the heartbeat and the grant.\n");
    println!(
        "| nodes, jobs, queues | hsmrpl | paper | fair | memory in use |\n|---|---|---|---|---|"
    );
    for (nodes, jobs, queues) in
        [(100, 20, 2), (1000, 100, 1), (1000, 10_000, 1), (5000, 2000, 20), (5000, 10_000, 100)]
    {
        if only.as_ref().is_some_and(|row| *row != format!("{nodes},{jobs},{queues}")) {
            continue;
        }
        print!("| {nodes}, {jobs}, {queues} |");
        let mut bytes = 0;
        for policy in [Policy::Hsmrpl, Policy::Paper, Policy::Fair] {
            let mut cluster = Cluster::new(policy, nodes, jobs, queues)?;
            print!(" {:.0} |", cluster.nanoseconds_per_grant()?);
            bytes = cluster.kernel.get().in_use().bytes();
        }
        println!(" {:.1} MiB |", bytes as f64 / f64::from(1 << 20));
    }
    Ok(())
}
