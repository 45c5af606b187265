//! The planner on its own.

use core::ffi::c_void;

use super::boundary::{Growable, Head, Out, Outcome, array, array_mut, ensure, growable, status};
use super::hsmrpl_status::{self, *};
use crate::swarm::{Algorithm, BARRED, Limits, Parameters, Planner, Progress, Settings};

/// Assigns tasks to unequal nodes so that the last finishes early. It needs no kernel, lives in a
/// block of the caller's, and needs no destructor.
pub struct hsmrpl_planner(());

type PlannerHead = Head<Planner<'static>>;

/// In place of a time: the task must not run on that node.
pub const HSMRPL_BARRED: u32 = 0xFFFF_FFFF;
const _: () = assert!(HSMRPL_BARRED == BARRED);

/// A fish swarm guided by a price per node. It finishes only when its plan is proven best.
pub const HSMRPL_ALGORITHM_SWARM: u32 = 0;
/// The artificial fish swarm of Ji, Qi and Zhu.
pub const HSMRPL_ALGORITHM_AFSA: u32 = 1;
/// Their improved swarm.
pub const HSMRPL_ALGORITHM_IAFSA: u32 = 2;
/// The greedy baseline.
pub const HSMRPL_ALGORITHM_MIN_MIN: u32 = 3;

/// The largest problem that a planner holds. Each is at least 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_planner_limits {
    /// The `sizeof` this struct.
    pub struct_size: u32,
    /// Up to 1,048,576.
    pub tasks: u32,
    /// Up to 65,536. A machine that runs several tasks at once is one node per slot.
    pub nodes: u32,
    /// Up to 256. The default swarm uses 4, and the published ones 50.
    pub fish: u32,
}

// SAFETY: its size comes first, and the rest is numbers without padding.
unsafe impl Growable for hsmrpl_planner_limits {}

impl From<hsmrpl_planner_limits> for Limits {
    fn from(limits: hsmrpl_planner_limits) -> Self {
        Self { tasks: limits.tasks, nodes: limits.nodes, fish: limits.fish }
    }
}

/// The choices for one search. Zero gives the default of every field.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_plan_settings {
    /// The `sizeof` this struct.
    pub struct_size: u32,
    /// An `HSMRPL_ALGORITHM_*`.
    pub algorithm: u32,
    /// Fixes every random choice.
    pub seed: u64,
    /// For the published swarms, the most turns of each fish.
    pub iterations: u32,
    /// For the published swarms, the points that a preying fish looks at; up to 10,000.
    pub tries: u32,
}

// SAFETY: its size comes first, and the rest is numbers without padding.
unsafe impl Growable for hsmrpl_plan_settings {}

impl hsmrpl_plan_settings {
    fn convert(&self) -> Outcome<Settings> {
        let algorithm = match self.algorithm {
            HSMRPL_ALGORITHM_SWARM => Algorithm::Swarm,
            HSMRPL_ALGORITHM_AFSA => Algorithm::Afsa,
            HSMRPL_ALGORITHM_IAFSA => Algorithm::Iafsa,
            HSMRPL_ALGORITHM_MIN_MIN => Algorithm::MinMin,
            _ => return Err(HSMRPL_ERROR_OUT_OF_RANGE),
        };
        let (defaults, given_or) =
            (Parameters::default(), |given, default| if given == 0 { default } else { given });
        let paper = Parameters {
            iterations: given_or(self.iterations, defaults.iterations),
            tries: given_or(self.tries, defaults.tries),
            ..defaults
        };
        Ok(Settings { algorithm, seed: self.seed, paper })
    }
}

/// The size of the block that a planner with these limits needs.
/// Errors: OUT_OF_RANGE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_planner_memory_size(
    limits: *const hsmrpl_planner_limits,
    bytes: *mut usize,
) -> hsmrpl_status {
    status(|| {
        let limits = Limits::from(growable(limits)?);
        ensure(limits.is_valid(), HSMRPL_ERROR_OUT_OF_RANGE)?;
        Out::new(bytes)?.write(PlannerHead::block_size(Planner::memory_size(limits))?)
    })
}

/// Makes a planner in `memory`, in constant time.
/// Errors: OUT_OF_RANGE, BLOCK_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_planner_init(
    memory: *mut c_void,
    bytes: usize,
    limits: *const hsmrpl_planner_limits,
    planner: *mut *mut hsmrpl_planner,
) -> hsmrpl_status {
    status(|| {
        let (out, limits) = (Out::new(planner)?, growable(limits)?.into());
        let make = |tables| Ok(Planner::new(tables, limits)?);
        out.write(PlannerHead::create(memory.cast(), bytes, make)?.cast())
    })
}

/// Starts on a new problem, and has a valid plan for it on return. `times` holds all nodes of task
/// 0, then all of task 1, and so on. `busy_until` says when each node comes free, or is null if all
/// are idle. Both are copied.
/// Errors: OUT_OF_RANGE, NO_NODE_FOR_TASK.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_planner_start(
    planner: *mut hsmrpl_planner,
    tasks: u32,
    nodes: u32,
    times: *const u32,
    busy_until: *const u32,
    settings: *const hsmrpl_plan_settings,
) -> hsmrpl_status {
    status(|| {
        let (planner, settings) =
            (PlannerHead::get_mut(planner.cast())?, growable(settings)?.convert()?);
        ensure(planner.limits().holds(tasks, nodes), HSMRPL_ERROR_OUT_OF_RANGE)?;
        let times = array(times, tasks as usize * nodes as usize)?;
        let busy_until = array(busy_until, if busy_until.is_null() { 0 } else { nodes as usize })?;
        Ok(planner.start_from(nodes, times, busy_until, &settings)?)
    })
}

/// Searches for about `work` units, each about as dear as reading one time. The flag `finished` is
/// set once more work would change nothing. The plan depends only on the total of the work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_planner_step(
    planner: *mut hsmrpl_planner,
    work: u64,
    finished: *mut u32,
) -> hsmrpl_status {
    status(|| {
        Out::new(finished)?
            .write((PlannerHead::get_mut(planner.cast())?.step(work) == Progress::Finished).into())
    })
}

/// How good the best plan so far is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct hsmrpl_plan {
    /// The `sizeof` this struct.
    pub struct_size: u32,
    /// The length of its assignment. Zero before a search has been started.
    pub tasks: u32,
    /// When the last task finishes. A node that is given no task does not count, however busy.
    pub makespan: u64,
    /// No plan finishes before this.
    pub lower_bound: u64,
}

// SAFETY: its size comes first, and the rest is numbers without padding.
unsafe impl Growable for hsmrpl_plan {}

/// The best plan so far. The node of each task goes to `assignment`, which has room for `capacity`.
/// Errors: BLOCK_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hsmrpl_planner_get_plan(
    planner: *const hsmrpl_planner,
    assignment: *mut u32,
    capacity: usize,
    plan: *mut hsmrpl_plan,
) -> hsmrpl_status {
    status(|| {
        let (out, best) = (Out::growable(plan)?, PlannerHead::get(planner.cast())?.plan());
        let tasks = best.assignment.len();
        ensure(tasks <= capacity, HSMRPL_ERROR_BLOCK_TOO_SMALL)?;
        for (slot, &node) in array_mut(assignment, tasks)?.iter_mut().zip(best.assignment) {
            slot.write(node);
        }
        out.write(hsmrpl_plan {
            struct_size: 0,
            tasks: tasks as u32,
            makespan: best.makespan,
            lower_bound: best.lower_bound,
        })
    })
}
