//! A hash index over the records of a table.

use super::{Arena, Ix, Table};

/// A record that can be found by its key.
pub(crate) trait Chained: Copy + Default {
    fn key(&self) -> u64;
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

const fn filter_bit(key: u64) -> u32 {
    1 << (mix(key) >> 27 & 31)
}

impl<'m, T: Chained> Buckets<'m, T> {
    const fn count(records: u32) -> usize {
        records as usize / 2 + 1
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

    fn position(&self, key: u64) -> usize {
        (((mix(key) >> 32) * self.0.len() as u64) >> 32) as usize
    }

    pub fn find(&self, table: &Table<'_, T>, key: u64) -> Option<Ix<T>> {
        let bucket = self.0.get(self.position(key))?;
        let mut next = bucket.first.filter(|_| bucket.filter & filter_bit(key) != 0);
        while let Some(index) = next.filter(|&index| table[index].key() != key) {
            next = table[index].chain();
        }
        next
    }

    pub fn insert(&mut self, table: &mut Table<'_, T>, index: Ix<T>) {
        let key = table[index].key();
        if let Some(bucket) = self.0.get_mut(self.position(key)) {
            table[index].set_chain(bucket.first.replace(index));
            bucket.filter |= filter_bit(key);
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
