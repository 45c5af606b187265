//! Switches for the rules of the default policy, so that each can be measured with and without.

macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident = $name:literal,)*) => {
        /// One way in which [`Policy::Hsmrpl`](crate::Policy::Hsmrpl) goes beyond the paper.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $($(#[$doc])* $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &'static [Self] = &[$(Self::$rule),*];

            /// The rule's name on the command line.
            #[must_use]
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$rule => $name,)*
                }
            }
        }
    };
}

rules! {
    /// A new job clears the localization IDs for itself alone.
    OwnClearing = "own-clearing",
    /// A job that has been passed over settles for a rack after two heartbeat intervals, and for
    /// any node after three.
    BoundedWait = "bounded-wait",
    /// The oldest waiting job of a leaf gets 5% of what the leaf uses.
    OldestShare = "oldest-share",
    /// Size counts running tasks too, and task time is at least their mean age.
    Estimates = "estimates",
    /// Counts are only partly trusted while the master has yet to allow for recent grants.
    StaleCounts = "stale-counts",
    /// Grants that a master had not fetched when it sent a count are taken off that count.
    SurplusHold = "surplus-hold",
    /// While the cluster has room, tasks that prefer no place spread over its nodes.
    Spread = "spread",
    /// Reduces that could only sit idle give way to other work.
    LateReduces = "late-reduces",
}

/// A set of [`Rule`]s. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    off: u32,
}

impl Rules {
    /// Every rule.
    pub const ALL: Self = Self { off: 0 };

    /// This set, less one rule.
    #[must_use]
    pub const fn without(self, rule: Rule) -> Self {
        Self { off: self.off | 1 << rule as u32 }
    }

    /// Whether the rule is in force.
    #[must_use]
    pub const fn has(self, rule: Rule) -> bool {
        self.off & 1 << rule as u32 == 0
    }
}
