//! One node's free resources, on offer for one heartbeat.

use crate::demand::Request;
use crate::locality::Marker;
use crate::nodes::{Address, Node};
use crate::queues::Room;
use crate::storage::Ix;
use crate::{Batch, Resources, WaitReason};

#[derive(Clone, Copy)]
pub(crate) struct Offer {
    /// Tells this offer from the last few billion.
    pub serial: u32,
    pub node: Ix<Node>,
    pub address: Address,
    /// The node's localization ID, but for a miss in this heartbeat, which counts from the next.
    pub marker: Marker,
    pub free: Resources,
    /// The same, to compare with needs.
    pub room: Room,
    offered: Resources,
    grants: u32,
    pub masters: u32,
    /// Some leaf has found no local work. A later local grant must not hide that from it.
    pub missed: bool,
    /// Some request was held back for a reason that time will remove.
    pub held_back: bool,
    /// How many tasks of a request the plan for this heartbeat gives the node.
    pub quota: Option<(Ix<Request>, u32)>,
    pub ended: Option<WaitReason>,
}

impl Offer {
    pub fn new(serial: u32, index: Ix<Node>, node: &Node, free: &Resources) -> Self {
        Self {
            serial,
            node: index,
            address: node.address,
            marker: node.marker,
            free: *free,
            room: Room::for_any(free),
            offered: *free,
            grants: 0,
            masters: 0,
            missed: false,
            held_back: false,
            quota: None,
            ended: None,
        }
    }

    /// What this heartbeat has granted. FairScheduler still counts it as free for the master share.
    pub fn granted(&self) -> Resources {
        self.offered.minus(&self.free)
    }

    fn set_free(&mut self, free: Resources) {
        (self.free, self.room) = (free, Room::for_any(&free));
    }

    pub fn grant(&mut self, size: &Resources, is_master: bool, batch: Batch) {
        self.set_free(self.free.minus(size));
        self.grants = self.grants.saturating_add(1);
        self.masters = self.masters.saturating_add(is_master.into());
        let goes_on = match batch {
            Batch::Fill => true,
            Batch::One => false,
            Batch::Half => self.offered.minus(&self.free).times(2).fits_in(&self.offered),
            Batch::AtMost(limit) => self.grants < limit.get(),
        };
        if !goes_on {
            self.ended = Some(WaitReason::BatchLimit);
        }
    }

    /// Undoes [`Self::grant`], so that the space can go to someone else in this heartbeat.
    pub fn revoke(&mut self, size: &Resources, is_master: bool) {
        self.set_free(self.free.plus(size).least(&self.offered));
        self.grants = self.grants.saturating_sub(1);
        self.masters = self.masters.saturating_sub(is_master.into());
        self.ended = None;
    }
}
