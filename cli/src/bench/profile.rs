//! How much of a simulation's time is the kernel's, by looking at short intervals who is at work.

use anyhow::Result;
use indicatif::ProgressBar;
use serde::Serialize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::policy::{Policy, Tuning};
use crate::sim::simulate_watched;
use crate::workload::{App, Workload};

const INTERVAL: Duration = Duration::from_micros(200);

#[derive(Serialize)]
pub struct Profile {
    tasks: usize,
    seconds: f64,
    kernel_share: f64,
}

pub fn of(workload: &Workload, policy: Policy) -> Result<Profile> {
    let (tuning, progress, in_kernel) =
        (Tuning::default(), ProgressBar::hidden(), AtomicBool::new(false));
    thread::scope(|scope| {
        let run =
            scope.spawn(|| simulate_watched(workload, policy, &tuning, &progress, &in_kernel));
        let (mut looks, mut hits) = (0u32, 0u32);
        while !run.is_finished() {
            looks += 1;
            hits += u32::from(in_kernel.load(Ordering::Relaxed));
            thread::sleep(INTERVAL);
        }
        let outcome = run.join().expect("the simulation does not panic")?;
        Ok(Profile {
            tasks: workload.apps.iter().map(App::tasks).sum(),
            seconds: outcome.run_s,
            kernel_share: f64::from(hits) / f64::from(looks.max(1)),
        })
    })
}
