//! Memory straight from the system, which gets all of it back when a kernel is dropped or moves.

use std::mem::MaybeUninit;
use std::ptr;

use hsmrpl::{Error, Result};
use memmap2::MmapMut;

pub struct Block(MmapMut);

impl Block {
    pub fn new(len: usize) -> Result<Self> {
        let map = MmapMut::map_anon(len).map_err(|_| Error::BlockTooSmall)?;
        // A decision reads a few dozen records spread over the whole block, and on small pages each
        // is a TLB miss. It is only advice, so a refusal does not matter.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map))
    }

    #[allow(unsafe_code)]
    pub fn bytes(&mut self) -> &mut [MaybeUninit<u8>] {
        // SAFETY: the layouts are the same, and nothing reads the mapping as initialised bytes.
        unsafe { &mut *(ptr::from_mut::<[u8]>(&mut self.0) as *mut [MaybeUninit<u8>]) }
    }
}
