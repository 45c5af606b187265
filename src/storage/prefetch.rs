//! Hints that memory will soon be read.
//!
//! Between two heartbeats a ResourceManager runs enough other code to empty the caches, so most of a
//! decision's time is spent waiting for memory. Hints let those waits overlap.

#![allow(unsafe_code)]

/// Whether hints do anything here. Where they do not, looking ahead only costs time and flash.
pub(crate) const PREFETCHES: bool =
    cfg!(any(all(target_arch = "x86_64", target_feature = "sse"), target_arch = "aarch64"));

const CACHE_LINE: usize = 64;

/// The pointer need not lead anywhere.
pub(super) fn prefetch<T>(record: *const T) {
    let start = record.cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(CACHE_LINE) {
        prefetch_line(start.wrapping_add(line * CACHE_LINE));
    }
    if !size_of::<T>().is_power_of_two() {
        prefetch_line(start.wrapping_add(size_of::<T>() - 1));
    }
}

#[allow(unused_variables, reason = "not every processor has the instruction")]
fn prefetch_line(byte: *const u8) {
    // SAFETY: the instruction never faults, and changes nothing that a program can see.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(byte.cast())
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) byte, options(nostack, readonly, preserves_flags))
    }
}
