//! The places of hosts and racks that are known by their numbers.

use hsmrpl::Place;

pub fn host(node: usize) -> Place {
    Place(node as u64)
}

pub fn rack(rack: usize) -> Place {
    Place(1_000_000 + rack as u64)
}
