//! A large kernel is read at random, so on small pages nearly every look-up also misses the TLB.

use std::alloc::{GlobalAlloc, Layout, System};

const HUGE_PAGE: usize = 2 << 20;

/// The system's allocator, which asks Linux for huge pages under large blocks. It serves this
/// library alone, not the JVM.
struct HugePages;

#[global_allocator]
static ALLOCATOR: HugePages = HugePages;

// SAFETY: every block comes from `System` and goes back to it, and the advice changes no contents.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        let block = unsafe { System.alloc(layout) };
        if layout.size() >= 2 * HUGE_PAGE && !block.is_null() {
            let skipped = block.align_offset(HUGE_PAGE);
            let length = (layout.size() - skipped) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: the range is whole pages within the block. Advice that is refused does no harm.
            unsafe { libc::madvise(block.add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from `System` with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}
