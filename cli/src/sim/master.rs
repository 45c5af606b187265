//! An application master: turns its jobs into counts, and containers into running tasks.
//!
//! The Java replay's `Master` behaves alike, step for step.

use super::outcome::JobOutcome;
use super::waiting::{Place, Waiting, places_near};
use crate::workload::{App, Asking, Cluster, Job, Nearness, NodeIndex, Stage};

/// A container as its master knows it.
#[derive(Clone, Copy)]
pub struct Container {
    pub id: usize,
    pub node: NodeIndex,
    pub priority: u32,
}

/// What a master has decided, for the cluster to carry out.
#[derive(Default)]
pub struct Actions {
    /// Containers that start a task now, with its duration in ms.
    pub started: Vec<(Container, u64)>,
    /// Containers for which there was no task.
    pub surplus: Vec<Container>,
    /// Early reducers that make room for maps.
    pub killed: Vec<Container>,
}

struct StageRun<'w> {
    stage: &'w Stage,
    waiting: Waiting<'w>,
    /// Calls since it began to ask.
    calls: u32,
    containers: usize,
    /// Tasks that hold a container and wait for the stage before.
    idle: Vec<(Container, u32)>,
    done: usize,
    ended_ms: Option<u64>,
}

struct JobRun<'w> {
    started_ms: u64,
    stages: Vec<StageRun<'w>>,
}

pub struct Master<'w> {
    app: &'w App,
    cluster: &'w Cluster,
    /// How many jobs have finished.
    finished: usize,
    run: Option<JobRun<'w>>,
    /// The last job's stages, whose final counts are still to be sent.
    retired: Vec<StageRun<'w>>,
    pub outcomes: Vec<JobOutcome>,
}

impl<'w> Master<'w> {
    pub fn new(app: &'w App, cluster: &'w Cluster) -> Self {
        let outcomes = vec![JobOutcome::default(); app.jobs.len()];
        Self { app, cluster, finished: 0, run: None, retired: Vec::new(), outcomes }
    }

    /// The job that is running or comes next.
    pub fn job(&self) -> Option<&'w Job> {
        self.app.jobs.get(self.finished)
    }

    pub fn outcome(&mut self) -> Option<&mut JobOutcome> {
        self.outcomes.get_mut(self.finished)
    }

    /// Whether it has no job running and nothing left to say about the last one.
    pub fn is_idle(&self) -> bool {
        self.run.is_none() && self.retired.is_empty()
    }

    /// Whether some stage is only letting its delay pass.
    pub fn is_pausing(&self, now_ms: u64) -> bool {
        self.run.as_ref().is_some_and(|run| {
            run.stages
                .iter()
                .any(|stage| run.ready_ms(stage.stage).is_some_and(|ready| ready > now_ms))
        })
    }

    /// Hands over the counts that changed by the previous call.
    pub fn drain_changes(&mut self, mut send: impl FnMut(&'w Stage, Place, u32)) {
        let running = self.run.iter_mut().flat_map(|run| &mut run.stages);
        for run in self.retired.iter_mut().chain(running) {
            run.waiting.drain_changes(|place, count| send(run.stage, place, count));
        }
        self.retired.clear();
    }

    /// Matches new containers to tasks: all by host first, then by rack, then anywhere.
    pub fn assign(&mut self, granted: &mut Vec<Container>, now_ms: u64, actions: &mut Actions) {
        for level in 0..3 {
            granted.retain(|&container| {
                let place = places_near(self.cluster, container.node)[level];
                self.try_assign(container, place, now_ms, actions).is_none()
            });
        }
        actions.surplus.append(granted);
    }

    fn try_assign(
        &mut self,
        container: Container,
        place: Place,
        now_ms: u64,
        actions: &mut Actions,
    ) -> Option<()> {
        let run = self.run.as_mut()?;
        let index = run.stage_of(container)?;
        let is_early = run.ready_ms(run.stages[index].stage).is_none();
        let stage = &mut run.stages[index];
        let task = stage.waiting.take(place)?;
        stage.containers += 1;
        if is_early {
            stage.idle.push((container, task));
        } else {
            let outcome = &mut self.outcomes[self.finished];
            actions.started.push(start(
                self.cluster,
                stage.stage,
                task,
                container,
                now_ms,
                outcome,
            ));
        }
        Some(())
    }

    /// Notes that a task ended. Returns whether its container goes on with another.
    pub fn task_ended(&mut self, container: Container, now_ms: u64, actions: &mut Actions) -> bool {
        let Some(run) = &mut self.run else { return false };
        let Some(index) = run.stage_of(container) else { return false };
        let stage = &mut run.stages[index];
        stage.done += 1;
        if stage.stage.reuse
            && let Some(task) = stage.waiting.take_nearest(container.node)
        {
            let outcome = &mut self.outcomes[self.finished];
            actions.started.push(start(
                self.cluster,
                stage.stage,
                task,
                container,
                now_ms,
                outcome,
            ));
            return true;
        }
        stage.containers -= 1;
        false
    }

    /// Ends and begins stages and jobs, and decides what to ask for at the next call.
    pub fn plan(&mut self, now_ms: u64, headroom_mb: u64, actions: &mut Actions) {
        if self.run.is_none() {
            let due = self.job().filter(|job| job.submit_ms <= now_ms);
            self.run = due.map(|job| JobRun::new(job, self.cluster, now_ms));
        }
        let Some(run) = &mut self.run else { return };
        let outcome = &mut self.outcomes[self.finished];
        for index in 0..run.stages.len() {
            match run.ready_ms(run.stages[index].stage) {
                None => run.ask_early(index, headroom_mb, actions),
                Some(ready_ms) if ready_ms > now_ms => {}
                Some(_) => {
                    let stage = &mut run.stages[index];
                    for (container, task) in stage.idle.drain(..) {
                        actions.started.push(start(
                            self.cluster,
                            stage.stage,
                            task,
                            container,
                            now_ms,
                            outcome,
                        ));
                    }
                    stage.ask(self.app.asking, now_ms);
                }
            }
        }
        if let Some(run) =
            self.run.take_if(|run| run.stages.iter().all(|stage| stage.ended_ms.is_some()))
        {
            outcome.finish_ms = Some(now_ms);
            self.finished += 1;
            self.retired = run.stages;
        }
    }
}

fn start(
    cluster: &Cluster,
    stage: &Stage,
    task: u32,
    container: Container,
    now_ms: u64,
    outcome: &mut JobOutcome,
) -> (Container, u64) {
    let task = &stage.tasks[task as usize];
    if !task.replicas().is_empty() {
        match cluster.nearness(task, container.node) {
            Nearness::Node => outcome.node_local += 1,
            Nearness::Rack => outcome.rack_local += 1,
            Nearness::Remote => outcome.remote += 1,
        }
    }
    (container, cluster.duration_ms(task, container.node, now_ms))
}

impl StageRun<'_> {
    fn ask(&mut self, asking: Asking, now_ms: u64) {
        if self.done == self.stage.tasks.len() {
            self.ended_ms.get_or_insert(now_ms);
            return;
        }
        self.calls += 1;
        self.waiting.show(match asking {
            Asking::AtMost(count) => count as usize,
            Asking::Doubling => {
                ((1usize << self.calls.min(30)) - 1).saturating_sub(self.containers)
            }
            Asking::Withdrawing(period) if self.calls.is_multiple_of(period) => 0,
            Asking::Everything | Asking::Withdrawing(_) => usize::MAX,
        });
    }

    fn memory_mb(&self, tasks: usize) -> u64 {
        tasks as u64 * self.stage.size.memory_mb
    }
}

impl<'w> JobRun<'w> {
    fn new(job: &'w Job, cluster: &'w Cluster, now_ms: u64) -> Self {
        let stages = job.stages.iter().map(|stage| StageRun {
            stage,
            waiting: Waiting::new(cluster, &stage.tasks),
            calls: 0,
            containers: 0,
            idle: Vec::new(),
            done: 0,
            ended_ms: None,
        });
        Self { started_ms: now_ms, stages: stages.collect() }
    }

    fn stage_of(&self, container: Container) -> Option<usize> {
        self.stages.iter().position(|run| run.stage.priority == container.priority)
    }

    /// When the stage's tasks can run. Unknown until the stage before it has ended.
    fn ready_ms(&self, stage: &Stage) -> Option<u64> {
        let from_ms =
            stage.after.map_or(Some(self.started_ms), |before| self.stages[before].ended_ms);
        Some(from_ms? + stage.delay_ms)
    }

    /// Slow start. Reduces get a share of the job's room that grows with the maps done, up to
    /// half, plus whatever the maps do not need. They give way when no map can run.
    fn ask_early(&mut self, index: usize, headroom_mb: u64, actions: &mut Actions) {
        let (earlier, later) = self.stages.split_at_mut(index);
        let reduces = &mut later[0];
        let (Some(before), Some(threshold)) = (reduces.stage.after, reduces.stage.slow_start)
        else {
            return;
        };
        let maps = &earlier[before];
        let progress = maps.done as f64 / maps.stage.tasks.len().max(1) as f64;
        let unplaced = maps.waiting.len();
        if unplaced > 0 && maps.containers == 0 && headroom_mb < maps.memory_mb(1) {
            reduces.waiting.show(0);
            let victims = reduces.idle.len().div_ceil(2).min(unplaced);
            for (container, task) in reduces.idle.split_off(reduces.idle.len() - victims) {
                reduces.containers -= 1;
                reduces.waiting.put_back(task);
                actions.killed.push(container);
            }
        } else if progress >= threshold && unplaced == 0 {
            reduces.waiting.show(usize::MAX);
        } else if progress >= threshold {
            let room_mb = headroom_mb
                + maps.memory_mb(maps.containers)
                + reduces.memory_mb(reduces.containers);
            let spare_mb = room_mb.saturating_sub(maps.memory_mb(maps.containers + unplaced));
            let allowed_mb = spare_mb.max((room_mb as f64 * progress.min(0.5)) as u64);
            let allowed = (allowed_mb / reduces.memory_mb(1).max(1)) as usize;
            reduces.waiting.show(allowed.saturating_sub(reduces.containers));
        }
    }
}
