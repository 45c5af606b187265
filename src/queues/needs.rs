//! A few bytes that tell whether any of many jobs could use an offer.

use crate::Resources;
use crate::storage::Summary;

/// A lower bound on several sizes. It can say that none of them fits, but not that one does.
#[derive(Clone, Copy, PartialEq)]
struct Floor {
    first: u16,
    second: u8,
    /// One bit per further type: whether all of the sizes need some.
    further: u8,
}

impl Default for Floor {
    /// The floor of no size at all, which fits in nothing.
    fn default() -> Self {
        Self { first: u16::MAX, second: u8::MAX, further: u8::MAX }
    }
}

/// An amount as a float with 11 significant bits, which keeps the order of amounts.
fn rounded_down(amount: u64) -> u16 {
    let dropped = (amount >> 10 | 1).ilog2();
    ((dropped as u16) << 10) + (amount >> dropped) as u16
}

impl Floor {
    fn of(size: &Resources) -> Self {
        let [first, second, further @ ..] = size.0;
        Self {
            first: rounded_down(first),
            second: second.try_into().unwrap_or(u8::MAX),
            further: further.iter().fold(0, |bits, &amount| bits << 1 | u8::from(amount > 0)),
        }
    }

    fn merge(self, other: Self) -> Self {
        Self {
            first: self.first.min(other.first),
            second: self.second.min(other.second),
            further: self.further & other.further,
        }
    }

    fn fits_in(self, room: Self) -> bool {
        (self.first <= room.first)
            & (self.second <= room.second)
            & (self.further & !room.further == 0)
    }
}

/// Tasks and masters are kept apart because masters have less room.
#[derive(Clone, Copy, Default, PartialEq)]
struct Floors {
    task: Floor,
    master: Floor,
}

impl Floors {
    fn merge(self, other: Self) -> Self {
        Self { task: self.task.merge(other.task), master: self.master.merge(other.master) }
    }

    fn fit_in(self, room: Room) -> bool {
        self.task.fits_in(room.0.task) | self.master.fits_in(room.0.master)
    }

    fn within(self, room: Floor) -> Self {
        let keep = |floor: Floor| if floor.fits_in(room) { floor } else { Floor::default() };
        Self { task: keep(self.task), master: keep(self.master) }
    }
}

/// Space, in the form that [`Needs`] compares with.
#[derive(Clone, Copy)]
pub(crate) struct Room(Floors);

impl Room {
    pub fn new(for_tasks: &Resources, for_masters: &Resources) -> Self {
        Self(Floors { task: Floor::of(for_tasks), master: Floor::of(for_masters) })
    }

    pub fn for_any(space: &Resources) -> Self {
        let floor = Floor::of(space);
        Self(Floors { task: floor, master: floor })
    }

    pub fn least(self, other: Self) -> Self {
        Self(self.0.merge(other.0))
    }
}

/// What a set of waiting requests needs of a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Needs {
    free: Floors,
    /// Of those that would be worth a look even on a full node.
    capacity: Floors,
    /// Some request could run on a node that holds none of its data.
    pub roams: bool,
    /// Some request might not hold out for a better node.
    pub eager: bool,
}

impl Needs {
    pub fn include(&mut self, size: &Resources, is_master: bool, wants_full_nodes: bool) {
        let floors = match Floor::of(size) {
            master if is_master => Floors { master, ..Floors::default() },
            task => Floors { task, ..Floors::default() },
        };
        self.free = self.free.merge(floors);
        if wants_full_nodes {
            self.capacity = self.capacity.merge(floors);
        }
    }

    pub fn has_masters(&self) -> bool {
        self.free.master != Floor::default()
    }

    pub fn may_fit(&self, free: Room) -> bool {
        self.free.fit_in(free)
    }

    pub fn may_fit_or_reserve(&self, free: Room, capacity: Room) -> bool {
        self.free.fit_in(free) | self.capacity.fit_in(capacity)
    }

    /// What a queue with this much headroom passes on to its parent; `None` if nothing.
    pub fn within(&self, headroom: &Resources) -> Option<Self> {
        let room = Floor::of(headroom);
        let passed = Self {
            free: self.free.within(room),
            capacity: self.capacity.within(room),
            ..Self::default()
        };
        (passed != Self::default()).then_some(passed)
    }
}

impl Summary for Needs {
    fn merge(self, other: Self) -> Self {
        Self {
            free: self.free.merge(other.free),
            capacity: self.capacity.merge(other.capacity),
            roams: self.roams | other.roams,
            eager: self.eager | other.eager,
        }
    }
}
