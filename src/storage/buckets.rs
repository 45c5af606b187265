//! A hash index over the records of a table.

use super::{Arena, Ix, Table};

/// Records of one group get buckets that lie together, in the order of their member numbers. The
/// few groups that are busy at any time then stay in the cache, however large the table is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Key {
    pub group: u64,
    /// Should be small and dense, like a position in a table.
    pub member: u32,
}

impl Key {
    const MEMBERS_PER_BUCKET: u32 = 4;

    const fn filter_bit(self) -> u32 {
        let lane = (mix(self.group) >> 24) as u32 % (u32::BITS / Self::MEMBERS_PER_BUCKET);
        1 << (lane * Self::MEMBERS_PER_BUCKET + self.member % Self::MEMBERS_PER_BUCKET)
    }
}

/// A record that can be found by its key.
pub(crate) trait Chained: Copy + Default {
    fn key(&self) -> Key;
    fn chain(&self) -> Option<Ix<Self>>;
    fn set_chain(&mut self, next: Option<Ix<Self>>);
}

/// Scatters the bits of a key, so that regular keys do not share buckets.
pub(crate) const fn mix(key: u64) -> u64 {
    let once = (key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (once ^ once >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

#[derive(Clone, Copy, Default)]
struct Bucket<T> {
    first: Option<Ix<T>>,
    /// One bit per record in the chain. Most searches are for absent keys, and this ends them
    /// without a second cache miss.
    filter: u32,
}

pub(crate) struct Buckets<'m, T>(&'m mut [Bucket<T>]);

impl<'m, T: Chained> Buckets<'m, T> {
    const fn count(records: u32) -> usize {
        records as usize + 1
    }

    pub const fn bytes(records: u32) -> usize {
        Arena::bytes::<Bucket<T>>(Self::count(records))
    }

    pub fn new(arena: &mut Arena<'m>, records: u32) -> Option<Self> {
        arena.filled(Self::count(records), Bucket::default()).map(Self)
    }

    /// Fills an empty index with every record of `table`.
    pub fn index_all(&mut self, table: &mut Table<'_, T>) {
        let mut next = table.after(None);
        while let Some(index) = next {
            self.insert(table, index);
            next = table.after(next);
        }
    }

    fn position(&self, key: Key) -> usize {
        let start = (((mix(key.group) >> 32) * self.0.len() as u64) >> 32) as usize;
        let position = start + (key.member / Key::MEMBERS_PER_BUCKET) as usize;
        if position < self.0.len() {
            position
        } else {
            position.checked_rem(self.0.len()).unwrap_or(0)
        }
    }

    pub fn find(&self, table: &Table<'_, T>, key: Key) -> Option<Ix<T>> {
        let bucket = self.0.get(self.position(key))?;
        let mut next = bucket.first.filter(|_| bucket.filter & key.filter_bit() != 0);
        while let Some(index) = next.filter(|&index| table[index].key() != key) {
            next = table[index].chain();
        }
        next
    }

    pub fn insert(&mut self, table: &mut Table<'_, T>, index: Ix<T>) {
        let key = table[index].key();
        if let Some(bucket) = self.0.get_mut(self.position(key)) {
            table[index].set_chain(bucket.first.replace(index));
            bucket.filter |= key.filter_bit();
        }
    }

    pub fn remove(&mut self, table: &mut Table<'_, T>, index: Ix<T>) {
        let Some(bucket) = self.0.get_mut(self.position(table[index].key())) else {
            return;
        };
        // A filter cannot forget one record, so the others are put back one by one.
        let mut next = core::mem::take(bucket).first;
        while let Some(other) = next {
            next = table[other].chain();
            if other != index {
                self.insert(table, other);
            }
        }
    }
}
