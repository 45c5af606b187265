//! The flags that say what to replay, and on what.

use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

use super::trace::Trace;
use super::{Notes, allocations, files, hosts};
use crate::flags::number_in;
use crate::text::counted;
use crate::workload::generate::Generator;
use crate::workload::{App, Cluster, DAY_MS, Network, Queues, Size, Workload, mix};

const GENERATED_JOBS: u32 = 2000;
const DEFAULT_NODES: u32 = 100;

/// The load of a generated workload, and of a trace on a cluster that is sized to fit it.
const DEFAULT_LOAD: f64 = 0.8;
const MAX_PAUSE_DAYS: u64 = 50;
const MAX_NODES: u32 = 100_000;

#[derive(clap::Args)]
pub struct Source {
    /// Job history (.jhist), recordings (.jsonl), SWIM (.tsv) or CSV: files or folders, gzipped or
    /// not. With none, a generated workload
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// The allocation file, fair-scheduler.xml
    #[arg(long, value_name = "FILE", help_heading = "Workload")]
    queues: Option<PathBuf>,
    /// Stretch or squeeze arrivals until the work fills this share of the cluster
    #[arg(long, value_parser = number_in(0.001, 100.0), help_heading = "Workload")]
    load: Option<f64>,
    /// Take only the first N jobs, or generate that many
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000), help_heading = "Workload")]
    jobs: Option<u32>,
    /// Ask for reduces from 5% of the maps done, in traces that do not say when
    #[arg(long, help_heading = "Workload")]
    slow_start: bool,
    /// For whatever the trace does not fix, such as where data lies
    #[arg(long, default_value_t = 1, help_heading = "Workload")]
    seed: u64,
    #[command(flatten)]
    hardware: Hardware,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster (by default, as the trace shows it)")]
struct Hardware {
    /// Workers. For a trace that names none, as many as its work fills to 80%
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_NODES)))]
    nodes: Option<u32>,
    /// Memory of each worker [else 8192]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    node_memory_mb: Option<u32>,
    /// Vcores of each worker [else one per GiB]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    node_vcores: Option<u32>,
    /// Workers per rack, where the trace shows no racks
    #[arg(long, value_name = "N", default_value_t = Cluster::RACK_NODES, value_parser = clap::value_parser!(u32).range(1..))]
    rack_nodes: u32,
    /// The share of workers that are slow, such as 0.25
    #[arg(long, value_name = "SHARE", value_parser = number_in(0.0, 1.0))]
    slow_nodes: Option<f64>,
    /// How many times longer a task takes on those
    #[arg(long, value_name = "FACTOR", default_value_t = 3.0, value_parser = number_in(0.01, 100.0), requires = "slow_nodes")]
    slowdown: f64,
    /// A task's reading speed from its own rack
    #[arg(long, value_name = "MIB/S", default_value_t = Network::default().rack_mib_per_s, value_parser = number_in(0.1, 1e9))]
    rack_read: f64,
    /// A task's reading speed from another rack
    #[arg(long, value_name = "MIB/S", default_value_t = Network::default().remote_mib_per_s, value_parser = number_in(0.1, 1e9))]
    remote_read: f64,
}

impl Hardware {
    fn network(&self) -> Network {
        Network { rack_mib_per_s: self.rack_read, remote_mib_per_s: self.remote_read }
    }

    /// `usual`, but for what the flags say.
    fn node_size(&self, usual: Size) -> Size {
        let memory_mb = self.node_memory_mb.map_or(usual.memory_mb, u64::from);
        Size { memory_mb, vcores: self.node_vcores.map_or(usual.vcores, u64::from) }
    }

    fn uniform(&self, nodes: u32, size: Size) -> Cluster {
        Cluster {
            network: self.network(),
            ..Cluster::uniform(nodes, self.node_size(size), self.rack_nodes)
        }
    }

    fn without_trace(&self, nodes: u32) -> Cluster {
        let memory_mb = self.node_size(Cluster::NODE_SIZE).memory_mb;
        self.uniform(nodes, Size::slots(memory_mb.div_ceil(1024)))
    }

    /// The cluster that the trace ran on, or one of `--nodes` like its largest node.
    fn of_trace(&self, trace: &mut Trace) -> Cluster {
        let mut cluster =
            trace.hosts.cluster(self.network(), self.node_memory_mb.is_some(), &mut trace.notes);
        hosts::separate_place_from_time(&mut trace.observed, &mut cluster, &mut trace.notes);
        let workers = cluster.workers().count() as u32;
        if workers == 0 || self.nodes.is_some_and(|nodes| nodes != workers) {
            trace.unplace();
            let size = if workers == 0 { Cluster::NODE_SIZE } else { cluster.largest_node() };
            return self.uniform(self.nodes.unwrap_or(1), size);
        }
        for node in cluster.nodes.iter_mut().filter(|node| node.size != Size::ZERO) {
            node.size = self.node_size(node.size);
        }
        cluster
    }
}

impl Source {
    /// Refuses an output file that is one of the inputs.
    pub fn protect_from(&self, output: Option<&Path>) -> Result<()> {
        let Some(output) = output.and_then(|path| path.canonicalize().ok()) else { return Ok(()) };
        let mut inputs =
            self.traces.iter().chain(&self.queues).filter_map(|path| path.canonicalize().ok());
        ensure!(
            !inputs.any(|input| output.starts_with(input)),
            "writing {} would overwrite an input",
            output.display()
        );
        Ok(())
    }

    pub fn load(&self) -> Result<(Workload, Notes)> {
        let (mut work, mut notes) =
            if self.traces.is_empty() { self.generate() } else { self.read()? };
        if let Some(share) = self.hardware.slow_nodes {
            work.cluster.slow_down(share, self.hardware.slowdown);
        }
        if self.slow_start {
            work.start_reduces_early();
        }
        if let Some(load) = self.load.or(self.traces.is_empty().then_some(DEFAULT_LOAD)) {
            work.set_load(load);
            notes.assume(format!(
                "arrivals are scaled so that the work fills {:.0}% of the cluster",
                100.0 * load
            ));
            work.apps
                .iter_mut()
                .flat_map(|app| &mut app.jobs)
                .for_each(|job| job.recorded_ms = None);
        }
        self.assign_queues(&mut work, &mut notes)?;
        check_fit(&work)?;
        notes.read.push(describe(&work));
        let Network { rack_mib_per_s, remote_mib_per_s } = work.cluster.network;
        notes.assume(format!("a task reads {rack_mib_per_s} MiB/s from its rack and {remote_mib_per_s} MiB/s from another (--rack-read, --remote-read)"));
        Ok((work, notes))
    }

    fn generate(&self) -> (Workload, Notes) {
        let mut work = Workload::empty(
            self.hardware.without_trace(self.hardware.nodes.unwrap_or(DEFAULT_NODES)),
        );
        let (queue, count) = (work.queues.ensure("default"), self.jobs.unwrap_or(GENERATED_JOBS));
        work.apps = mix::apps(&mut Generator::new(&work.cluster, self.seed), count as usize, queue);
        let read = vec![format!("no trace, so a generated workload from seed {}", self.seed)];
        (work, Notes { read, ..Notes::default() })
    }

    fn read(&self) -> Result<(Workload, Notes)> {
        let mut trace = files::read_all(&self.traces)?;
        trace.account()?;
        let shows_cluster = !trace.hosts.is_empty();
        let cluster = if shows_cluster {
            self.hardware.of_trace(&mut trace)
        } else {
            self.hardware.without_trace(self.hardware.nodes.unwrap_or(DEFAULT_NODES))
        };
        let mut apps = trace.take_apps(&mut Generator::new(&cluster, self.seed));
        apps.truncate(self.jobs.map_or(usize::MAX, |jobs| jobs as usize));
        let mut work = Workload { apps, queues: trace.queues, ..Workload::empty(cluster) };
        if !shows_cluster && self.hardware.nodes.is_none() && self.load.is_none() {
            self.fit_cluster(&mut work);
            trace.notes.assume(format!("the trace names no nodes, so there are as many as its work fills to {:.0}% (--nodes)", 100.0 * DEFAULT_LOAD));
        }
        Ok((work, trace.notes))
    }

    fn fit_cluster(&self, work: &mut Workload) {
        let capacity = work.cluster.capacity();
        let span_ms = work
            .jobs()
            .map(|(_, job)| job.submit_ms as f64 + job.ideal_ms(capacity))
            .fold(1.0, f64::max);
        let nodes = work.cluster.nodes.len() as f64 * work.work_ms() / span_ms / DEFAULT_LOAD;
        work.cluster = self.hardware.without_trace((nodes.ceil() as u32).clamp(1, MAX_NODES));
        Generator::new(&work.cluster, self.seed).place_data(&mut work.apps);
    }

    /// Moves each app from the queue that its trace named to that leaf of the allocation file.
    fn assign_queues(&self, work: &mut Workload, notes: &mut Notes) -> Result<()> {
        let mut queues = Queues::default();
        if let Some(path) = &self.queues {
            queues = allocations::read(path, work.cluster.capacity(), notes)?;
            notes.read.push(format!(
                "{} from {}",
                counted(queues.len() - 1, "queue"),
                path.display()
            ));
        } else if work.queues.len() > 2 {
            notes.caveat("the queues' weights and limits, since no --queues file was given");
        }
        let stated = queues.len();
        let named: Vec<usize> =
            work.queues.iter().map(|queue| queues.ensure(&queue.name)).collect();
        if let (Some(unknown), Some(_)) = (queues.get(stated), &self.queues) {
            notes.assume(format!(
                "queues that the allocation file lacks, such as {}, have its defaults",
                unknown.name
            ));
        }
        let mut leaves = vec![None; named.len()];
        for app in &mut work.apps {
            app.queue = *leaves[app.queue]
                .get_or_insert_with(|| leaf_for(named[app.queue], &mut queues, notes));
        }
        work.queues = queues;
        Ok(())
    }
}

fn leaf_for(mut queue: usize, queues: &mut Queues, notes: &mut Notes) -> usize {
    while queue == 0 || !queues.is_leaf(queue) {
        let name = queues[queue].name.clone();
        notes.assume(format!("jobs of {name}, which is a parent queue, run in {name}.default"));
        queue = queues.ensure(&format!("{name}.default"));
    }
    queue
}

fn check_fit(work: &Workload) -> Result<()> {
    let mut sizes: Vec<Size> = work.cluster.nodes.iter().map(|node| node.size).collect();
    sizes.sort_unstable();
    sizes.dedup();
    for app in &work.apps {
        let pause_days = app.stages().map(|stage| stage.delay_ms / DAY_MS).max().unwrap_or(0);
        ensure!(
            pause_days <= MAX_PAUSE_DAYS,
            "the job {:?} does nothing for {pause_days} days, so its times cannot be right",
            app.name
        );
        for size in app
            .stages()
            .filter(|stage| !stage.tasks.is_empty())
            .map(|stage| stage.size)
            .chain(app.master)
        {
            ensure!(size != Size::ZERO, "the job {:?} has containers of no size", app.name);
            ensure!(
                sizes.iter().any(|&node| size.fits_in(node)),
                "the job {:?} needs a container of {size}, which no node has; see --node-memory-mb and --node-vcores",
                app.name
            );
            let mut lineage = work.queues.lineage(app.queue).map(|queue| &work.queues[queue]);
            if let Some(queue) =
                lineage.find(|queue| !size.fits_in(queue.max.each(queue.min, u64::max)))
            {
                bail!(
                    "the job {:?} needs a container of {size}, more than the maximum of {}",
                    app.name,
                    queue.name
                );
            }
        }
    }
    Ok(())
}

fn describe(work: &Workload) -> String {
    format!(
        "{} in {} on {} of up to {}",
        counted(work.apps.iter().map(App::tasks).sum(), "task"),
        counted(work.jobs().count(), "job"),
        counted(work.cluster.workers().count(), "node"),
        work.cluster.largest_node()
    )
}
