//! A hash index over the records of a table.
//!
//! It probes linearly, and keeps the top of each hash beside its record's index. So a search for an
//! absent key, a removal and a move to a larger index read no record, and mostly one cache line.

use super::{Arena, Ix, Narrow, Slab};

/// Scatters the bits of a key, so that regular keys do not share slots.
pub(crate) const fn mix(key: u64) -> u64 {
    let once = (key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (once ^ once >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

#[derive(Clone, Copy)]
pub(crate) struct Hash(Narrow);

impl Hash {
    pub const fn of(key: u64) -> Self {
        Self((mix(key) >> (u64::BITS - Narrow::BITS)) as Narrow)
    }

    pub const fn of_pair<A, B>(one: Ix<A>, other: Ix<B>) -> Self {
        Self::of((one.position() as u64) << 32 | other.position() as u64)
    }
}

#[derive(Clone, Copy, Default)]
struct Slot<T> {
    hash: Narrow,
    record: Option<Ix<T>>,
}

/// It is never more than half full, so every run of slots ends.
pub(crate) struct HashIndex<'m, T>(Slab<'m, Slot<T>>);

impl<'m, T: Copy + Default> HashIndex<'m, T> {
    const fn slots(records: u32) -> u32 {
        records.saturating_mul(2).saturating_add(1)
    }

    pub const fn bytes(records: u32) -> usize {
        Slab::<Slot<T>>::bytes(Self::slots(records))
    }

    pub fn new(arena: &mut Arena<'m>, records: u32) -> Option<Self> {
        let mut slots = Slab::new(arena, Self::slots(records))?;
        slots.refill(Self::slots(records), Slot::default());
        Some(Self(slots))
    }

    /// This index must be empty, and no smaller. Slots lie in the order of their hashes, so the
    /// copy reads and writes memory in order.
    pub fn copy_from(&mut self, source: &HashIndex<'_, T>) {
        for slot in source.0.as_slice() {
            if let Some(record) = slot.record {
                self.insert(Hash(slot.hash), record);
            }
        }
    }

    fn home(&self, hash: Hash) -> usize {
        ((u64::from(hash.0) * self.0.len() as u64) >> Narrow::BITS) as usize
    }

    fn after(&self, at: usize) -> usize {
        if at + 1 == self.0.len() { 0 } else { at + 1 }
    }

    /// The first slot from the hash's own that is empty or `wanted`.
    fn probe(&self, hash: Hash, wanted: impl Fn(Ix<T>) -> bool) -> usize {
        let mut at = self.home(hash);
        while let Slot { hash: stored, record: Some(record) } = *self.0.at(at)
            && !(stored == hash.0 && wanted(record))
        {
            at = self.after(at);
        }
        at
    }

    pub fn prefetch(&self, hash: Hash) {
        self.0.prefetch(self.home(hash));
    }

    /// Other keys may have the same hash, so `has_key` must look at the record.
    pub fn find(&self, hash: Hash, has_key: impl Fn(Ix<T>) -> bool) -> Option<Ix<T>> {
        self.0.at(self.probe(hash, has_key)).record
    }

    /// Nearly always what [`Self::find`] would give.
    pub fn guess(&self, hash: Hash) -> Option<Ix<T>> {
        self.find(hash, |_| true)
    }

    pub fn insert(&mut self, hash: Hash, record: Ix<T>) {
        *self.0.at_mut(self.probe(hash, |_| false)) = Slot { hash: hash.0, record: Some(record) };
    }

    /// Later slots of the run move up into the gap, so no removed slot lengthens a search.
    pub fn remove(&mut self, hash: Hash, record: Ix<T>) {
        let mut gap = self.probe(hash, |other| other == record);
        let mut at = self.after(gap);
        while let slot @ Slot { record: Some(_), .. } = *self.0.at(at) {
            // Wrapping keeps the order of distances round the end of the array.
            if at.wrapping_sub(self.home(Hash(slot.hash))) >= at.wrapping_sub(gap) {
                (*self.0.at_mut(gap), gap) = (slot, at);
            }
            at = self.after(at);
        }
        *self.0.at_mut(gap) = Slot::default();
    }

    /// Every record. This scans, so it is for audits.
    pub fn iter(&self) -> impl Iterator<Item = Ix<T>> {
        self.0.as_slice().iter().filter_map(|slot| slot.record)
    }
}
