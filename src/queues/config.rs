//! What an operator says about a queue.

use core::num::NonZeroU32;

use crate::error::{Error, Result, ensure};
use crate::{Exponents, Resources, Rule, Settings};

/// A queue's settings. The first five place it among its siblings; the rest matter in a leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueConfig {
    /// Its share, relative to its siblings'. A queue of weight zero gets what is left over.
    pub weight: f32,
    /// It goes ahead of its siblings while it uses less than this.
    pub minimum: Resources,
    /// It is never granted more than this, or than `minimum` where that is higher.
    pub maximum: Resources,
    /// Breaks ties among siblings: the lowest goes first, then the earliest added.
    pub order: u64,
    /// How its children, or its jobs under [`Policy::Fair`], are compared.
    pub sharing: Sharing,
    /// The part of its share that masters may use; `None` for no limit.
    pub master_share: Option<f32>,
    /// How it picks among its jobs.
    pub policy: Policy,
    /// The exponents of Eq. 1-3; `None` for those of the policy.
    pub exponents: Option<Exponents>,
    /// How [`Policy::Hsmrpl`] deals with unequal nodes.
    pub planning: Planning,
    /// Delay scheduling, under [`Policy::Fair`] and [`Policy::Fifo`].
    pub delay: Delay,
    /// When a grant from this leaf ends the heartbeat.
    pub batch: Batch,
}

impl Default for QueueConfig {
    fn default() -> Self {
        Self {
            weight: 1.0,
            minimum: Resources::ZERO,
            maximum: Resources::UNLIMITED,
            order: 0,
            sharing: Sharing::Memory,
            master_share: None,
            policy: Policy::Hsmrpl,
            exponents: None,
            planning: Planning::Auto,
            delay: Delay::Off,
            batch: Batch::Fill,
        }
    }
}

impl QueueConfig {
    /// The default settings, but for the policy.
    #[must_use]
    pub fn new(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        ensure(self.weight >= 0.0 && self.weight.is_finite(), Error::OutOfRange("weight"))?;
        let is_share = |share: f32| share >= 0.0 && share.is_finite();
        ensure(self.master_share.is_none_or(is_share), Error::OutOfRange("master_share"))?;
        if let Delay::Offers { node, rack } = self.delay {
            ensure(is_share(node) && is_share(rack), Error::OutOfRange("delay"))?;
        }
        self.exponents_in_force().check()
    }

    /// Whether a rule of the default policy is in force in a leaf with these settings.
    pub(crate) fn follows(&self, rule: Rule, settings: &Settings) -> bool {
        self.policy == Policy::Hsmrpl && settings.rules.has(rule)
    }

    pub(crate) fn exponents_in_force(&self) -> Exponents {
        self.exponents.unwrap_or(if self.policy == Policy::Paper {
            Exponents::PAPER
        } else {
            Exponents::HSMRPL
        })
    }

    /// Whether a job's place in a leaf with these settings could differ from that under `other`.
    pub(crate) fn orders_jobs_unlike(&self, other: &Self) -> bool {
        (self.policy, self.exponents, self.sharing, self.delay)
            != (other.policy, other.exponents, other.sharing, other.delay)
    }
}

/// What makes one user of the cluster larger than another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sharing {
    /// Its use of the first type of resource. This is FairScheduler's `fair`.
    #[default]
    Memory,
    /// Its largest share of any type. This is FairScheduler's `drf`.
    Dominant,
}

/// How a leaf picks among its jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    /// Dynamic priority and localization IDs, with the [`Rule`](crate::Rule)s that bound every wait.
    #[default]
    Hsmrpl,
    /// Dynamic priority and localization IDs, exactly as published.
    Paper,
    /// The job that uses least goes first, as in FairScheduler.
    Fair,
    /// The earliest job goes first.
    Fifo,
}

impl Policy {
    pub(crate) fn uses_dynamic_priority(self) -> bool {
        matches!(self, Self::Hsmrpl | Self::Paper)
    }
}

/// How long a request holds out for its data's nodes, and then for their racks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Delay {
    /// Not at all.
    #[default]
    Off,
    /// For this many offers per node of the cluster; at most 1.
    #[allow(missing_docs)]
    Offers { node: f32, rack: f32 },
    /// For this long.
    #[allow(missing_docs)]
    Time { node_ms: u64, rack_ms: u64 },
}

/// How much one heartbeat may grant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Batch {
    /// All that fits.
    #[default]
    Fill,
    /// One task.
    One,
    /// Tasks until they add up to more than half of what was free.
    Half,
    /// This many tasks.
    AtMost(NonZeroU32),
}

/// How [`Policy::Hsmrpl`] deals with unequal nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Planning {
    /// Learn the nodes' speeds, and plan where that pays.
    #[default]
    Auto,
    /// Plan with the basic fish swarm of Ji, Qi and Zhu.
    Afsa,
    /// Plan with their improved fish swarm.
    Iafsa,
    /// Treat all nodes alike.
    Off,
    /// Learn the nodes' speeds and never plan: a rule on speeds alone decides.
    Speeds,
}
