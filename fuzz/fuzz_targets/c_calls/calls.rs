//! One call of the header, as the input chooses.

use hsmrpl::ffi::hsmrpl_status::HSMRPL_OK;
use hsmrpl::ffi::*;

use crate::arguments::{Arguments, Kind};

/// The most tasks, and the most nodes, in a table for the planner.
pub const PLANNER_SIDE: usize = 3;

pub struct Call<'a, 'input> {
    pub kernel: *mut hsmrpl_kernel,
    pub planner: *mut hsmrpl_planner,
    pub now: hsmrpl_time,
    pub any: &'a mut Arguments<'input>,
}

/// Makes a call that gives a handle, and remembers it.
unsafe fn keep(
    any: &mut Arguments<'_>,
    kind: Kind,
    call: impl FnOnce(&mut Arguments<'_>, *mut u64) -> hsmrpl_status,
) -> hsmrpl_status {
    let handle = any.result();
    let status = call(any, handle);
    if status == HSMRPL_OK {
        any.remember(kind, *handle);
    }
    status
}

impl Call<'_, '_> {
    pub unsafe fn make(self) -> hsmrpl_status {
        match self.any.byte() % 32 {
            0..4 => self.change_cluster(),
            4..10 => self.change_jobs(),
            10..17 => self.change_demand(),
            17..29 => self.schedule(),
            29..31 => self.ask(),
            _ => self.plan(),
        }
    }

    unsafe fn change_cluster(self) -> hsmrpl_status {
        let Self { kernel, any, .. } = self;
        let (node, queue) = (any.handle(Kind::Node), any.handle(Kind::Queue));
        match any.byte() % 12 {
            0..4 => keep(any, Kind::Node, |any, out| hsmrpl_add_node(kernel, any.node(), out)),
            4 => hsmrpl_update_node(kernel, node, any.node()),
            5 => hsmrpl_remove_node(kernel, node),
            6 => {
                keep(any, Kind::Queue, |any, out| hsmrpl_add_queue(kernel, queue, any.queue(), out))
            }
            7 => hsmrpl_update_queue(kernel, queue, any.queue()),
            8 => hsmrpl_remove_queue(kernel, queue),
            9 => hsmrpl_set_queue_share(kernel, queue, any.resources(30)),
            10 => hsmrpl_set_reservation(kernel, node, any.handle(Kind::Request)),
            _ => hsmrpl_configure(kernel, any.settings()),
        }
    }

    unsafe fn change_jobs(self) -> hsmrpl_status {
        let Self { kernel, now, any, .. } = self;
        let job = any.handle(Kind::Job);
        match any.byte() % 12 {
            0..3 => {
                keep(any, Kind::Job, |any, out| hsmrpl_on_job_added(kernel, any.job(), now, out))
            }
            3..7 => keep(any, Kind::Request, |any, out| {
                hsmrpl_add_request(kernel, job, any.request(), out)
            }),
            7 => hsmrpl_update_job(kernel, job, any.job(), now),
            8 => hsmrpl_remove_job(kernel, job),
            9 => hsmrpl_set_blacklisted(kernel, job, any.number(8), any.small(2)),
            10 => hsmrpl_clear_blacklist(kernel, job),
            _ => hsmrpl_on_poll(kernel, job, now),
        }
    }

    unsafe fn change_demand(self) -> hsmrpl_status {
        let Self { kernel, now, any, .. } = self;
        let request = any.handle(Kind::Request);
        match any.byte() % 12 {
            0..3 => hsmrpl_set_total(kernel, request, any.small(40), any.small(4) / 3, now),
            3..6 => {
                hsmrpl_set_count(kernel, request, any.number(8), any.small(9), any.small(4) / 3)
            }
            6..8 => keep(any, Kind::Task, |any, out| {
                let data = [any.handle(Kind::Node), any.handle(Kind::Node)];
                let (data, replicas) = (any.lend(data).cast(), usize::from(any.byte() % 3));
                hsmrpl_add_task(kernel, request, 0, data, replicas, now, out)
            }),
            8 => keep(any, Kind::Task, |any, out| {
                let node = any.handle(Kind::Node);
                hsmrpl_on_task_started(kernel, request, node, any.number(200), now, out)
            }),
            9 => hsmrpl_remove_count(kernel, request, any.number(8)),
            10 => hsmrpl_clear_counts(kernel, request),
            _ => hsmrpl_remove_request(kernel, request),
        }
    }

    unsafe fn schedule(self) -> hsmrpl_status {
        let Self { kernel, now, any, .. } = self;
        match any.byte() % 12 {
            0..3 => hsmrpl_on_heartbeat(kernel, any.handle(Kind::Node), any.resources(16), now),
            3..8 => {
                let decision = any.sized_result();
                let status = hsmrpl_select_task(kernel, decision);
                if status == HSMRPL_OK && (*decision).kind == HSMRPL_DECISION_GRANT {
                    any.remember(Kind::Task, (*decision).task);
                } else if status == HSMRPL_OK {
                    assert_eq!((*decision).task, 0);
                }
                status
            }
            8..10 => hsmrpl_on_task_ended(kernel, any.handle(Kind::Task), any.small(3), now),
            10 => hsmrpl_refuse(kernel, any.handle(Kind::Task), any.small(3), now),
            _ => hsmrpl_refuse_reservation(kernel, any.handle(Kind::Node), any.small(3), now),
        }
    }

    unsafe fn ask(self) -> hsmrpl_status {
        use Kind::{Job, Node, Queue, Request};
        let Self { kernel, now, any, .. } = self;
        match any.byte() % 12 {
            0..3 => hsmrpl_explain(kernel, any.handle(Job), now, any.sized_result()),
            3 => hsmrpl_get_priority(kernel, any.handle(Job), now, any.sized_result()),
            4 => hsmrpl_get_job_status(kernel, any.handle(Job), any.sized_result()),
            5 => hsmrpl_get_queue_status(kernel, any.handle(Queue), any.sized_result()),
            6 => hsmrpl_get_total(kernel, any.handle(Request), any.result()),
            7 => hsmrpl_get_count(kernel, any.handle(Request), any.number(8), any.result()),
            8 => hsmrpl_get_localization_id(kernel, any.handle(Node), any.result()),
            9 => hsmrpl_get_node_speed(kernel, any.handle(Node), any.result()),
            10 => hsmrpl_get_reservation(kernel, any.handle(Node), any.result()),
            _ => hsmrpl_get_settings(kernel, any.sized_result()),
        }
    }

    unsafe fn plan(self) -> hsmrpl_status {
        let Self { planner, any, .. } = self;
        let mut side = || u32::from(any.byte()) % (PLANNER_SIDE as u32 + 1);
        let (tasks, nodes) = (side(), side());
        match any.byte() % 3 {
            0 => {
                let times = any.times::<{ PLANNER_SIDE * PLANNER_SIDE }>();
                let busy_until = any.times::<PLANNER_SIDE>();
                hsmrpl_planner_start(planner, tasks, nodes, times, busy_until, any.plan_settings())
            }
            1 => hsmrpl_planner_step(planner, u64::from(any.byte()) * 10, any.result()),
            _ => {
                let assignment = any.result::<[u32; PLANNER_SIDE]>().cast();
                hsmrpl_planner_get_plan(planner, assignment, tasks as usize, any.sized_result())
            }
        }
    }
}
