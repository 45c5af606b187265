//! A kernel for callers who have an allocator and would rather not size anything.

mod block;

use block::Block;
use hsmrpl::{Error, Kernel, Limits, Result};
use self_cell::{MutBorrow, self_cell};

self_cell!(
    struct Owned {
        owner: MutBorrow<Block>,
        #[covariant]
        dependent: Kernel,
    }
);

/// A [`Kernel`] that owns its block, and moves to a larger one whenever a table is full.
///
/// ```
/// use hsmrpl::{Instant, JobConfig};
///
/// let mut heap = hsmrpl_heap::HeapKernel::new(hsmrpl::Limits { jobs: 1, ..Default::default() })?;
/// let job = JobConfig::new(heap.get().root_queue(), Instant(0));
/// for _ in 0..100 {
///     heap.call(|kernel| kernel.on_job_added(&job, Instant(0)))?;
/// }
/// assert_eq!(heap.get().in_use().jobs, 100);
/// # Ok::<(), hsmrpl::Error>(())
/// ```
pub struct HeapKernel(Owned);

impl HeapKernel {
    /// An empty kernel that starts with these limits. Only `history` and `planned_slots` never grow.
    ///
    /// # Errors
    /// Those of [`Kernel::new`]; [`Error::BlockTooSmall`] if the system has no such block.
    pub fn new(limits: Limits) -> Result<Self> {
        Owned::try_new(MutBorrow::new(Block::new(limits.bytes())?), |block| {
            Kernel::new(block.borrow_mut().bytes(), limits)
        })
        .map(Self)
    }

    /// The kernel, for questions.
    #[must_use]
    pub fn get(&self) -> &Kernel<'_> {
        self.0.borrow_dependent()
    }

    /// Makes one call on the kernel, and repeats it on a larger one for as long as a table is full.
    ///
    /// # Errors
    /// The call's. [`Error::Full`] only at [`Limits::MAX`], or when memory gives out.
    #[inline]
    pub fn call<T>(&mut self, mut call: impl FnMut(&mut Kernel<'_>) -> Result<T>) -> Result<T> {
        loop {
            match self.0.with_dependent_mut(|_, kernel| call(kernel)) {
                Err(Error::Full(table)) if self.grow(table).is_ok() => {}
                result => return result,
            }
        }
    }

    /// The size of the block. The system backs only the part that has been used.
    #[must_use]
    pub fn bytes(&self) -> usize {
        self.get().limits().bytes()
    }

    /// Doubles the full table. Every move copies all of them, so those past half grow with it.
    #[cold]
    fn grow(&mut self, full: hsmrpl::Capacity) -> Result<()> {
        let (mut limits, mut in_use) = (self.get().limits(), self.get().in_use());
        if *limits.field(full) == Limits::MAX {
            return Err(Error::Full(full));
        }
        for table in hsmrpl::Capacity::ALL {
            let limit = limits.field(table);
            if table == full || *in_use.field(table) > *limit / 2 {
                *limit = (*limit * 2).clamp(1, Limits::MAX);
            }
        }
        self.0 = Owned::try_new(MutBorrow::new(Block::new(limits.bytes())?), |block| {
            self.get().copy_into(block.borrow_mut().bytes(), limits)
        })?;
        Ok(())
    }
}
