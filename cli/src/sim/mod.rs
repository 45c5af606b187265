//! The simulator: nodes that send heartbeats and masters that send counts, around the real kernel.

mod admission;
mod engine;
mod master;
mod outcome;
mod policy;
mod scheduler;
mod waiting;

pub use engine::simulate;
pub use outcome::{JobOutcome, Outcome};
pub use policy::{Planner, Policy, Tuning};

/// The time between a node's heartbeats, and between a master's calls.
pub const BEAT_MS: u64 = 1000;
