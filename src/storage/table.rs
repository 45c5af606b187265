//! Records with stable indices, and handles that notice when their record is gone.

use core::fmt;
use core::marker::PhantomData;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

use super::{Arena, Slab};

/// The position of a live `T`. Only the kernel holds these; callers hold a [`Handle`].
pub(crate) struct Ix<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Ix<T> {
    pub const FIRST: Self = Self(NonZeroU32::MIN, PhantomData);

    pub const fn at(position: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(position), PhantomData)
    }

    pub const fn position(self) -> usize {
        (self.0.get() - 1) as usize
    }
}

// Derives would demand these traits of `T` as well.
impl<T> Clone for Ix<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> Copy for Ix<T> {}
impl<T> PartialEq for Ix<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}
impl<T> Eq for Ix<T> {}
impl<T> Default for Ix<T> {
    fn default() -> Self {
        Self::FIRST
    }
}
impl<T> fmt::Debug for Ix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.position().fmt(f)
    }
}

/// A generation in the high half and a position in the low half. Zero is never valid.
pub(crate) type Handle = u64;

#[derive(Clone, Copy, Default)]
struct Slot<T> {
    /// Odd while the slot is in use.
    generation: u32,
    value: T,
}

impl<T> Slot<T> {
    fn is_live(&self) -> bool {
        self.generation % 2 == 1
    }
}

pub(crate) struct Table<'m, T> {
    slots: Slab<'m, Slot<T>>,
    vacant: Slab<'m, Ix<T>>,
    capacity: u32,
}

impl<'m, T: Copy + Default> Table<'m, T> {
    pub const fn bytes(capacity: u32) -> usize {
        Slab::<Slot<T>>::bytes(capacity).saturating_add(Slab::<Ix<T>>::bytes(capacity))
    }

    pub fn new(arena: &mut Arena<'m>, capacity: u32) -> Option<Self> {
        let (slots, vacant) = (Slab::new(arena, capacity)?, Slab::new(arena, capacity)?);
        Some(Self { slots, vacant, capacity })
    }

    /// Indices and handles of `source` are valid here afterwards.
    pub fn copy_from(&mut self, source: &Table<'_, T>) -> Option<()> {
        self.slots.copy_from(&source.slots)?;
        self.vacant.copy_from(&source.vacant)
    }

    pub fn len(&self) -> u32 {
        (self.slots.len() - self.vacant.len()) as u32
    }

    /// The most records that it has ever held, which is what a scan reads.
    pub fn span(&self) -> usize {
        self.slots.len()
    }

    /// How many more records fit.
    pub fn room(&self) -> u32 {
        self.capacity.saturating_sub(self.len())
    }

    pub fn insert(&mut self, value: T) -> Option<Ix<T>> {
        if self.room() == 0 {
            return None;
        }
        let index = match self.vacant.pop() {
            Some(index) => index,
            None => {
                self.slots.push(Slot::default())?;
                Ix::at(self.slots.len() as u32 - 1)
            }
        };
        let slot = self.slots.at_mut(index.position());
        *slot = Slot { generation: slot.generation.wrapping_add(1), value };
        Some(index)
    }

    pub fn remove(&mut self, index: Ix<T>) {
        let slot = self.slots.at_mut(index.position());
        debug_assert!(slot.is_live());
        if slot.is_live() {
            slot.generation = slot.generation.wrapping_add(1);
            self.vacant.push(index);
        }
    }

    pub fn handle(&self, index: Ix<T>) -> Handle {
        u64::from(self.slots.at(index.position()).generation) << 32 | index.position() as u64
    }

    pub fn resolve(&self, handle: Handle) -> Option<Ix<T>> {
        let slot = self.slots.as_slice().get(handle as u32 as usize)?;
        (slot.is_live() && slot.generation == (handle >> 32) as u32).then(|| Ix::at(handle as u32))
    }

    /// Every live record. This scans, so it is for audits and rare events.
    pub fn iter(&self) -> impl Iterator<Item = (Ix<T>, &T)> {
        let slots = self.slots.as_slice().iter().zip(0..);
        slots.filter(|(slot, _)| slot.is_live()).map(|(slot, at)| (Ix::at(at), &slot.value))
    }

    /// The next live record, for a scan that changes the table as it goes.
    pub fn after(&self, index: Option<Ix<T>>) -> Option<Ix<T>> {
        let start = index.map_or(0, |index| index.position() + 1);
        let found = self.slots.as_slice().get(start..)?.iter().position(Slot::is_live)?;
        Some(Ix::at((start + found) as u32))
    }
}

impl<T> Index<Ix<T>> for Table<'_, T> {
    type Output = T;

    fn index(&self, index: Ix<T>) -> &T {
        let slot = self.slots.at(index.position());
        debug_assert!(slot.is_live());
        &slot.value
    }
}

impl<T> IndexMut<Ix<T>> for Table<'_, T> {
    fn index_mut(&mut self, index: Ix<T>) -> &mut T {
        let slot = self.slots.at_mut(index.position());
        debug_assert!(slot.is_live());
        &mut slot.value
    }
}
