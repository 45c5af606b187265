//! One worker with one slot. A job of ten tasks arrives, then a job of two, which overtakes it.
//!
//! `cargo run --example worker`

use hsmrpl::{
    Count, Decision, Instant, JobConfig, Kernel, Limits, NodeConfig, Outcome, Place, RequestConfig,
    Resources,
};

fn main() -> hsmrpl::Result<()> {
    let limits = Limits::default();
    let mut memory = Box::new_uninit_slice(limits.bytes());
    let mut kernel = Kernel::new(&mut memory, limits)?;

    let (slot, mut now) = (Resources::slots(1), Instant(0));
    let node = kernel.add_node(&NodeConfig { host: Place(0), rack: None, capacity: slot })?;
    for tasks in [10, 2] {
        let config = JobConfig { tag: tasks.into(), ..JobConfig::new(kernel.root_queue(), now) };
        let job = kernel.on_job_added(&config, now)?;
        let request = kernel.add_request(job, &RequestConfig::new(slot))?;
        kernel.set_total(request, Count::relaxed(tasks), now)?;
    }

    loop {
        kernel.on_heartbeat(node, &slot, now)?;
        let Decision::Grant(grant) = kernel.select_task()? else { return Ok(()) };
        println!("{} s: a task of the job of {}", now.0 / 1000, grant.job_tag);
        now = now.plus(1000);
        kernel.on_task_ended(grant.task, Outcome::Finished, now)?;
    }
}
