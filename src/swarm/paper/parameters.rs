//! The knobs of the paper's swarm.

/// The parameters of `afsa` and `iafsa`. The defaults for `fish`, `iterations` and `tries` are the
/// paper's; it gives no others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    /// The size of the school, as far as [`Limits::fish`](crate::swarm::Limits::fish) allows.
    pub fish: u32,
    /// The most turns that each fish takes.
    pub iterations: u32,
    /// How many points a preying fish looks at, up to 10,000.
    pub tries: u32,
    /// How far a fish sees, as a share of the tasks.
    pub visual: f32,
    /// The longest move, as a share of the tasks.
    pub step: f32,
    /// A place is crowded when this share of the school is in sight.
    pub crowding: f32,
    /// The paper's m: iterations without progress before a jump.
    pub patience: u32,
    /// The paper's epsilon: the least gain that is progress, as a share of the makespan.
    pub epsilon: f32,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            fish: 50,
            iterations: 100,
            tries: 50,
            visual: 0.7,
            step: 0.5,
            crowding: 0.618,
            patience: 10,
            epsilon: 0.001,
        }
    }
}

impl Parameters {
    /// Counts are at least 1, and shares are from 0 to 1.
    pub fn is_valid(&self) -> bool {
        let shares = [self.visual, self.step, self.crowding, self.epsilon];
        [self.fish, self.iterations, self.tries, self.patience].iter().all(|&count| count > 0)
            && shares.iter().all(|share| (0.0..=1.0).contains(share))
            && self.tries <= 10_000
    }

    /// Fish nearer than this are in sight. It is at least 2, or a fish could see only itself.
    pub(super) fn sight(&self, tasks: u32) -> u32 {
        ((self.visual * tasks as f32) as u32).max(2)
    }

    pub(super) fn stride(&self, tasks: u32) -> u32 {
        ((self.step * tasks as f32) as u32).max(1)
    }
}
