//! What a master does not know yet.
//!
//! A master learns of grants only when it calls, and the counts that it sends on that call were
//! worked out before. These records say how far its counts lag behind.

use crate::time::Stamp;
use crate::{Instant, Settings};

/// The calls of a job's master.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed(2))]
pub(crate) struct Polls {
    /// Wraps. What is stamped with it lapses long before.
    serial: u16,
    latest: Option<Stamp>,
}

impl Polls {
    /// After this many heartbeat intervals of silence, nothing is held back for a master's sake.
    const SILENCE: u32 = 3;

    pub fn record(&mut self, now: Instant) {
        *self = Self { serial: self.serial.wrapping_add(1), latest: Some(now.into()) };
    }

    /// Whether another call can be expected soon.
    pub fn are_current(&self, now: Instant, settings: &Settings) -> bool {
        self.latest.is_some_and(|latest| latest.age_ms(now) < settings.beats(Self::SILENCE))
    }
}

/// A number that holds from one call of the master to the next.
#[derive(Clone, Copy, Default)]
#[repr(Rust, packed)]
pub(crate) struct Window<N> {
    serial: u16,
    value: N,
}

impl<N: Copy + Default> Window<N> {
    pub fn get(&self, polls: &Polls) -> N {
        if self.serial == polls.serial { self.value } else { N::default() }
    }

    pub fn update(&mut self, polls: &Polls, change: impl FnOnce(N) -> N) {
        *self = Self { serial: polls.serial, value: change(self.get(polls)) };
    }
}

/// How the grants of one request stand against its master's calls, and against the open offer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pace {
    unfetched: Window<u32>,
    /// Grants that the latest total cannot have allowed for.
    surplus: Window<u32>,
    /// Grants that the master fetched on its last call. Its counts allow for them from the next.
    fetched: Window<u32>,
    last_sent: u32,
    has_fetched: bool,
    offer: u32,
    in_offer: u32,
}

impl Pace {
    pub fn grant(&mut self, polls: &Polls, offer: u32) {
        self.has_fetched |= self.unfetched.value > self.unfetched.get(polls);
        self.fetched = Window { serial: polls.serial, value: self.just_fetched(polls) };
        self.unfetched.update(polls, |count| count.saturating_add(1));
        (self.offer, self.in_offer) = (offer, self.granted_in(offer).saturating_add(1));
    }

    pub fn revoke(&mut self, polls: &Polls) {
        self.unfetched.update(polls, |count| count.saturating_sub(1));
        self.in_offer = self.in_offer.saturating_sub(1);
    }

    /// A total has come with the call that is about to be recorded.
    ///
    /// It is taken as stale only if the master is catching up with earlier grants. One that asks
    /// again before it has fetched anything, or for the same number, means what it says.
    pub fn receive_total(&mut self, polls: &Polls, total: u32) {
        if core::mem::replace(&mut self.last_sent, total) != total && self.has_fetched {
            self.surplus =
                Window { serial: polls.serial.wrapping_add(1), value: self.unfetched.get(polls) };
        }
    }

    fn just_fetched(&self, polls: &Polls) -> u32 {
        if self.unfetched.serial.wrapping_add(1) == polls.serial {
            self.unfetched.value
        } else {
            self.fetched.get(polls)
        }
    }

    /// Grants that the counts at other hosts do not allow for yet.
    pub fn unreflected(&self, polls: &Polls) -> u32 {
        self.unfetched.get(polls).saturating_add(self.just_fetched(polls))
    }

    pub fn surplus(&self, polls: &Polls) -> u32 {
        self.surplus.get(polls)
    }

    pub fn granted_in(&self, offer: u32) -> u32 {
        if self.offer == offer { self.in_offer } else { 0 }
    }
}
