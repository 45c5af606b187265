//! The encoding that `hsmrpl.Standing` reads: where a job stands, and why it waits.

use hsmrpl::{Instant, JobId, Kernel, Obstacle, QueueId, Resources, Result};

/// Appends a job's standing. `number_of` gives the number by which Java knows a queue.
pub fn write(
    kernel: &mut Kernel<'_>,
    job: JobId,
    now: Instant,
    number_of: impl Fn(QueueId) -> Result<usize>,
    reply: &mut Vec<i64>,
) -> Result<()> {
    let obstacle = kernel.explain(job, now)?;
    let (status, factors) = (kernel.job_status(job)?, kernel.factors(job, now)?);
    reply.extend([factors.wait_ms, factors.task_ms, factors.size].map(|factor| factor as i64));
    reply.extend([status.running_tasks.into(), word(status.waiting_tasks)]);
    reply.extend(kernel.rank(job, now)?.sort_key().map(|word| word as i64));

    let mut put = |kind: i64, numbers: [u64; 2], amounts: &[Resources]| {
        reply.extend([kind, word(numbers[0]), word(numbers[1]), amounts.len() as i64]);
        reply.extend(amounts.iter().flat_map(|amounts| amounts.0.map(word)));
    };
    // The kinds are positions in `Standing.Obstacle`.
    match obstacle {
        None => put(0, [0, 0], &[]),
        Some(Obstacle::NotRunnable) => put(1, [0, 0], &[]),
        Some(Obstacle::NoNodes) => put(2, [0, 0], &[]),
        Some(Obstacle::NoNodeLargeEnough { size }) => put(3, [0, 0], &[size]),
        Some(Obstacle::QueueMaximum { size, queue, usage, maximum }) => {
            put(4, [number_of(queue)? as u64, 0], &[size, maximum, usage]);
        }
        Some(Obstacle::MasterShare { size, usage, limit }) => put(5, [0, 0], &[size, limit, usage]),
        Some(Obstacle::StrictPlaces { places }) => put(6, [places.into(), 0], &[]),
        Some(Obstacle::Blacklist { nodes }) => put(7, [nodes.into(), 0], &[]),
        Some(Obstacle::EarlyReduces { tasks_left }) => put(8, [tasks_left, 0], &[]),
        Some(Obstacle::AwaitingLocalSlot { waited_ms }) => put(9, [waited_ms, 0], &[]),
        Some(Obstacle::AwaitingFastNode { waited_ms }) => put(10, [waited_ms, 0], &[]),
        Some(Obstacle::Behind { ahead, waiting, .. }) => {
            put(11, [ahead.into(), waiting.into()], &[]);
        }
        Some(Obstacle::NoRoom { size, free }) => put(12, [0, 0], &[size, free]),
    }
    Ok(())
}

/// Java has no unsigned numbers, and "no limit" must not turn negative.
fn word(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
