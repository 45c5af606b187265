//! Any sequence of C calls, with hostile arguments and tiny limits that grow, keeps every invariant.
//!
//! All `unsafe` here is the same: pointers lead to locals, or to the block that `Caller` owns.

#![no_main]
#![allow(unsafe_op_in_unsafe_fn)]

use hsmrpl::ffi::hsmrpl_status::*;
use hsmrpl::ffi::*;
use libfuzzer_sys::arbitrary::Unstructured;

/// A struct of the header, with its size set and the other fields zero.
macro_rules! sized {
    ($type:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $type { struct_size: size_of::<$type>() as u32, $($field: $value,)* ..Default::default() }
    };
}

#[derive(Clone, Copy)]
enum Kind {
    Node,
    Queue,
    Job,
    Request,
    Task,
}

struct Caller<'a> {
    input: Unstructured<'a>,
    block: Vec<u64>,
    kernel: *mut hsmrpl_kernel,
    /// Every handle ever given, stale ones too.
    handles: [Vec<u64>; 5],
    now: u64,
}

impl Caller<'_> {
    fn byte(&mut self) -> u8 {
        self.input.arbitrary().unwrap()
    }

    /// Mostly below `usual`, and now and then extreme.
    fn number(&mut self, usual: u8) -> u64 {
        match self.byte() {
            small @ ..240 => (small % usual).into(),
            240..248 => u64::MAX,
            _ => self.input.arbitrary().unwrap(),
        }
    }

    fn small(&mut self, usual: u8) -> u32 {
        self.number(usual) as u32
    }

    fn real(&mut self) -> f64 {
        *self
            .input
            .choose(&[1.0, 0.5, 0.0, 3.0, -1.0, 1e30, 1e308, -1e308, 1e-40, f64::NAN])
            .unwrap()
    }

    fn resources(&mut self, usual: u8) -> hsmrpl_resources {
        hsmrpl_resources {
            amount: [self.number(usual), self.number(usual), 0, 0, 0, 0, 0, self.number(1)],
        }
    }

    /// Recent handles are the likeliest.
    fn handle(&mut self, kind: Kind) -> u64 {
        let back = self.number(4);
        let known = &self.handles[kind as usize];
        known
            .iter()
            .rev()
            .nth(back as usize)
            .or(known.first().filter(|_| back < 4))
            .copied()
            .unwrap_or(back)
    }

    fn keep(
        &mut self,
        kind: Kind,
        call: impl FnOnce(&mut Self, *mut u64) -> hsmrpl_status,
    ) -> hsmrpl_status {
        let mut handle = 0;
        let status = call(self, &mut handle);
        assert_eq!(status == HSMRPL_OK, handle != 0);
        self.handles[kind as usize].extend((handle != 0).then_some(handle));
        status
    }

    fn node(&mut self) -> hsmrpl_node_config {
        sized!(hsmrpl_node_config {
            has_rack: self.small(4),
            host: self.number(6),
            rack: 5 + self.number(3) % 9,
            capacity: self.resources(16)
        })
    }

    unsafe fn queue(&mut self) -> hsmrpl_queue_config {
        let mut config = sized!(hsmrpl_queue_config {});
        hsmrpl_default_queue_config(&mut config);
        for _ in 0..self.byte() % 4 {
            match self.byte() % 10 {
                0 => config.weight = self.real() as f32,
                1 => config.minimum = self.resources(16),
                2 => config.maximum = self.resources(16),
                3 => (config.sharing, config.order) = (self.small(2), self.number(3)),
                4 => config.policy = self.small(4),
                5 => config.planning = self.small(5),
                6 => {
                    (config.has_exponents, config.alpha, config.beta, config.gamma) =
                        (1, self.real(), self.real(), self.real())
                }
                7 => (config.has_master_share, config.master_share) = (1, self.real() as f32),
                8 => (config.batch, config.batch_tasks) = (self.small(3), self.small(3)),
                _ => {
                    (config.delay, config.delay_node_ms, config.delay_rack_offers) =
                        (self.small(3), self.number(200), self.real() as f32)
                }
            }
        }
        config
    }

    fn job(&mut self) -> hsmrpl_job_config {
        sized!(hsmrpl_job_config {
            queue: self.handle(Kind::Queue),
            priority: self.small(2) as i32,
            submitted: self.number(200),
            held: self.small(8) / 7,
            starved: self.small(2),
            recurrence: self.number(3),
            expected_task_ms: self.number(200)
        })
    }

    fn request(&mut self) -> hsmrpl_request_config {
        sized!(hsmrpl_request_config {
            role: self.small(4),
            size: self.resources(4),
            priority: self.number(3) as i64,
            reservable: self.small(2)
        })
    }

    unsafe fn change_cluster(&mut self) -> hsmrpl_status {
        let (k, node, queue) = (self.kernel, self.handle(Kind::Node), self.handle(Kind::Queue));
        match self.byte() % 12 {
            0..4 => self.keep(Kind::Node, |me, out| hsmrpl_add_node(k, &me.node(), out)),
            4 => hsmrpl_update_node(k, node, &self.node()),
            5 => hsmrpl_remove_node(k, node),
            6 => self.keep(Kind::Queue, |me, out| hsmrpl_add_queue(k, queue, &me.queue(), out)),
            7 => hsmrpl_update_queue(k, queue, &self.queue()),
            8 => hsmrpl_remove_queue(k, queue),
            9 => hsmrpl_set_queue_share(k, queue, &self.resources(30)),
            10 => hsmrpl_set_reservation(k, node, self.handle(Kind::Request)),
            _ => hsmrpl_configure(
                k,
                &sized!(hsmrpl_settings {
                    resource_types: self.small(9),
                    heartbeat_ms: self.small(200),
                    reservable_nodes: self.real() as f32,
                    size_based_weight: self.small(2)
                }),
            ),
        }
    }

    unsafe fn change_jobs(&mut self) -> hsmrpl_status {
        let (k, now, job) = (self.kernel, self.now, self.handle(Kind::Job));
        match self.byte() % 14 {
            0..3 => self.keep(Kind::Job, |me, out| hsmrpl_on_job_added(k, &me.job(), now, out)),
            3..7 => {
                self.keep(Kind::Request, |me, out| hsmrpl_add_request(k, job, &me.request(), out))
            }
            7 => hsmrpl_update_job(k, job, &self.job(), now),
            8 => hsmrpl_remove_job(k, job),
            9 => hsmrpl_set_blacklisted(k, job, self.number(8), self.small(2)),
            10 => hsmrpl_clear_blacklist(k, job),
            11 => hsmrpl_on_poll(k, job, now),
            12 => hsmrpl_explain(k, job, now, &mut sized!(hsmrpl_obstacle {})),
            _ => hsmrpl_get_priority(k, job, now, &mut sized!(hsmrpl_priority {})),
        }
    }

    unsafe fn change_demand(&mut self) -> hsmrpl_status {
        let (k, now, request) = (self.kernel, self.now, self.handle(Kind::Request));
        let data = [self.handle(Kind::Node), self.handle(Kind::Node)];
        match self.byte() % 12 {
            0..3 => hsmrpl_set_total(k, request, self.small(40), self.small(4) / 3, now),
            3..6 => hsmrpl_set_count(k, request, self.number(8), self.small(9), self.small(4) / 3),
            6..8 => self.keep(Kind::Task, |me, out| {
                hsmrpl_add_task(k, request, 0, data.as_ptr(), usize::from(me.byte() % 3), now, out)
            }),
            8 => self.keep(Kind::Task, |me, out| {
                hsmrpl_on_task_started(k, request, data[0], me.number(200), now, out)
            }),
            9 => hsmrpl_remove_count(k, request, self.number(8)),
            10 => hsmrpl_clear_counts(k, request),
            _ => hsmrpl_remove_request(k, request),
        }
    }

    unsafe fn schedule(&mut self) -> hsmrpl_status {
        let (k, now, node, task) =
            (self.kernel, self.now, self.handle(Kind::Node), self.handle(Kind::Task));
        match self.byte() % 12 {
            0..3 => hsmrpl_on_heartbeat(k, node, &self.resources(16), now),
            3..8 => {
                let mut decision = sized!(hsmrpl_decision {});
                let status = hsmrpl_select_task(k, &mut decision);
                assert_eq!(decision.kind == HSMRPL_DECISION_GRANT, decision.task != 0);
                self.handles[Kind::Task as usize]
                    .extend((decision.task != 0).then_some(decision.task));
                status
            }
            8..10 => hsmrpl_on_task_ended(k, task, self.small(3), now),
            10 => hsmrpl_refuse(k, task, self.small(3), now),
            _ => hsmrpl_refuse_reservation(k, node, self.small(3), now),
        }
    }

    /// Moves into a block with room for `extra` more of everything, or makes the first kernel.
    unsafe fn grow(&mut self, extra: u32) {
        let mut limits = sized!(hsmrpl_limits { planned_slots: 8 });
        hsmrpl_get_limits(self.kernel, &mut limits);
        let hsmrpl_limits {
            nodes,
            places,
            queues,
            jobs,
            requests,
            counts,
            tasks,
            replicas,
            blacklist,
            history,
            ..
        } = &mut limits;
        for limit in
            [nodes, places, queues, jobs, requests, counts, tasks, replicas, blacklist, history]
        {
            *limit += extra;
        }
        let mut bytes = 0;
        assert_eq!(hsmrpl_memory_size(&limits, &mut bytes), HSMRPL_OK);
        let mut block = vec![0; bytes.div_ceil(8)];
        let (memory, old) = (block.as_mut_ptr().cast(), self.kernel);
        let status = match old.is_null() {
            true => hsmrpl_init(memory, bytes, &limits, &mut self.kernel),
            false => hsmrpl_copy(old, memory, bytes, &limits, &mut self.kernel),
        };
        assert_eq!(status, HSMRPL_OK);
        self.block = block;
    }

    unsafe fn visible_state(&self) -> (hsmrpl::Limits, [u64; 7]) {
        let (mut in_use, mut c) = (sized!(hsmrpl_limits {}), sized!(hsmrpl_counters {}));
        hsmrpl_in_use(self.kernel, &mut in_use);
        hsmrpl_get_counters(self.kernel, &mut c);
        (
            in_use.into(),
            [
                c.heartbeats,
                c.node_local,
                c.rack_local,
                c.remote,
                c.unplaced,
                c.reservations,
                c.refusals,
            ],
        )
    }

    unsafe fn step(&mut self, audits: bool) {
        self.now = self.now.wrapping_add(self.number(30).wrapping_mul(100));
        let before = self.visible_state();
        let status = match self.byte() % 8 {
            0 => self.change_cluster(),
            1..3 => self.change_jobs(),
            3..5 => self.change_demand(),
            _ => self.schedule(),
        };
        assert!(
            status == HSMRPL_OK || self.visible_state() == before,
            "{status:?} changed something"
        );
        if status as i32 >= HSMRPL_ERROR_FULL_NODES as i32 {
            self.grow(1);
        }
        if audits {
            assert_eq!(hsmrpl_audit(self.kernel), HSMRPL_OK);
        }
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| unsafe {
    let (input, kernel) = (Unstructured::new(bytes), std::ptr::null_mut());
    let mut caller =
        Caller { input, block: Vec::new(), kernel, handles: Default::default(), now: 0 };
    caller.grow(1);
    caller.keep(Kind::Queue, |me, out| hsmrpl_root_queue(me.kernel, out));
    // An audit settles the kernel, so some runs go without until the end, to let changes pile up.
    let audits = caller.byte() < 128;
    while !caller.input.is_empty() {
        caller.step(audits);
    }
    caller.step(true);
});
