//! Every access to the caller's memory. Pointers are checked for null and for alignment; that
//! they lead to live memory of the stated size is the caller's side of the contract.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::{ptr, slice};

use super::hsmrpl_status::{self, *};

pub(super) type Outcome<T = ()> = Result<T, hsmrpl_status>;

/// Lets the body of a function use `?`.
pub(super) fn status(body: impl FnOnce() -> Outcome) -> hsmrpl_status {
    body().err().unwrap_or(HSMRPL_OK)
}

pub(super) fn ensure(holds: bool, otherwise: hsmrpl_status) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn check<T>(pointer: *const T) -> Outcome {
    ensure(!pointer.is_null(), HSMRPL_ERROR_NULL)?;
    ensure(pointer.is_aligned(), HSMRPL_ERROR_MISALIGNED)
}

fn check_array<T>(first: *const T, len: usize) -> Outcome {
    check(first)?;
    let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes <= isize::MAX as usize);
    ensure(
        bytes.and_then(|bytes| first.addr().checked_add(bytes)).is_some(),
        HSMRPL_ERROR_OUT_OF_RANGE,
    )
}

/// A value of fixed layout.
pub(super) unsafe fn value<T: Copy>(pointer: *const T) -> Outcome<T> {
    check(pointer)?;
    // SAFETY: checked above, and readable by the contract.
    Ok(unsafe { pointer.read() })
}

/// An empty array may be null.
pub(super) unsafe fn array<'a, T>(first: *const T, len: usize) -> Outcome<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(first, len)?;
    // SAFETY: checked above, and `len` values are readable by the contract.
    Ok(unsafe { slice::from_raw_parts(first, len) })
}

/// An array to write, which may be uninitialised.
pub(super) unsafe fn array_mut<'a, T>(
    first: *mut T,
    len: usize,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(first, len)?;
    // SAFETY: checked above, and `len` values are writable and unshared by the contract.
    Ok(unsafe { slice::from_raw_parts_mut(first.cast(), len) })
}

/// A struct that later versions may lengthen. Zero must mean "as before" in every added field.
///
/// # Safety
/// It is `repr(C)`, begins with its size as a `u32`, has no padding, and any bytes are valid in it.
pub(super) unsafe trait Growable: Copy {
    /// Its size in the first header that had it. Write the number here when adding a field.
    const FIRST_SIZE: usize = size_of::<Self>();
}

/// No struct will grow past this, so a larger `struct_size` was never initialised.
const LARGEST_STRUCT: usize = 4096;

unsafe fn stated_size<T: Growable>(pointer: *const T) -> Outcome<usize> {
    check(pointer)?;
    // SAFETY: checked above, and every version begins with its size.
    let size = unsafe { pointer.cast::<u32>().read() } as usize;
    ensure((T::FIRST_SIZE..=LARGEST_STRUCT).contains(&size), HSMRPL_ERROR_STRUCT_SIZE)?;
    Ok(size)
}

/// Fields that an older caller lacks are zero. A newer caller may not use fields unknown here.
pub(super) unsafe fn growable<T: Growable>(pointer: *const T) -> Outcome<T> {
    // SAFETY: the caller's struct is as long as it states.
    let bytes = unsafe { slice::from_raw_parts(pointer.cast::<u8>(), stated_size(pointer)?) };
    let (known, unknown) = bytes.split_at_checked(size_of::<T>()).unwrap_or((bytes, &[]));
    ensure(unknown.iter().all(|&byte| byte == 0), HSMRPL_ERROR_STRUCT_SIZE)?;
    let mut value = MaybeUninit::<T>::zeroed();
    // SAFETY: `known` is no longer than a `T`, in which any bytes are valid.
    unsafe {
        ptr::copy_nonoverlapping(known.as_ptr(), value.as_mut_ptr().cast(), known.len());
        Ok(value.assume_init())
    }
}

/// Where a result goes. It is checked before the call is made, so a bad pointer changes nothing.
pub(super) struct Out<T> {
    /// The bytes to fill. The `struct_size` of a growable struct is not among them.
    span: Range<usize>,
    target: *mut u8,
    kind: PhantomData<T>,
}

impl<T> Out<T> {
    pub unsafe fn new(target: *mut T) -> Outcome<Self> {
        check(target)?;
        Ok(Self { span: 0..size_of::<T>(), target: target.cast(), kind: PhantomData })
    }

    pub unsafe fn growable(target: *mut T) -> Outcome<Self>
    where
        T: Growable,
    {
        Ok(Self {
            span: size_of::<u32>()..stated_size(target)?,
            target: target.cast(),
            kind: PhantomData,
        })
    }

    /// Leaves out fields that an older caller lacks, and zeroes those that only a newer one has.
    pub fn write(self, value: T) -> Outcome {
        let Range { start, end } = self.span;
        let known = end.min(size_of::<T>());
        // SAFETY: the constructors' callers vouch for `end` writable bytes, and `start <= known`.
        unsafe {
            let source = ptr::from_ref(&value).cast::<u8>();
            ptr::copy_nonoverlapping(source.add(start), self.target.add(start), known - start);
            self.target.add(known).write_bytes(0, end - known);
        }
        Ok(())
    }
}

/// A kernel or a planner at the head of the block that holds its tables.
#[repr(C)]
pub(super) struct Head<T> {
    /// Tied to the address, as the tables are. It exposes a block that was never initialised, has
    /// been moved, or is of the other kind.
    seal: usize,
    bytes: usize,
    content: T,
}

impl<T> Head<T> {
    fn seal(head: *const Self) -> usize {
        head.addr() ^ 0x6873_6D72 ^ size_of::<T>().rotate_right(16)
    }

    /// The size of a block whose tables take `tables` bytes. Both saturate.
    pub fn block_size(tables: usize) -> Outcome<usize> {
        let bytes = tables.saturating_add(size_of::<Self>());
        ensure(bytes <= isize::MAX as usize, HSMRPL_ERROR_OUT_OF_RANGE).map(|()| bytes)
    }

    /// Writes the head only if `make`, which is given the rest of the block, succeeds.
    pub unsafe fn create(
        head: *mut Self,
        bytes: usize,
        make: impl FnOnce(&'static mut [MaybeUninit<u8>]) -> Outcome<T>,
    ) -> Outcome<*mut Self> {
        const { assert!(align_of::<Self>() <= align_of::<u64>(), "the header promises this") };
        check(head)?;
        check_array(head.cast::<u8>(), bytes)?;
        let rest = bytes.checked_sub(size_of::<Self>()).ok_or(HSMRPL_ERROR_BLOCK_TOO_SMALL)?;
        // SAFETY: the caller lends `bytes` bytes for as long as it uses the result.
        unsafe {
            let content = make(array_mut(head.add(1).cast(), rest)?)?;
            head.write(Self { seal: Self::seal(head), bytes, content });
        }
        Ok(head)
    }

    unsafe fn verify(head: *const Self) -> Outcome {
        check(head)?;
        // SAFETY: checked above. Only the first word is read before the seal is known to be right.
        ensure(
            unsafe { head.cast::<usize>().read() } == Self::seal(head),
            HSMRPL_ERROR_NOT_INITIALISED,
        )
    }

    pub unsafe fn get<'a>(head: *const Self) -> Outcome<&'a T> {
        // SAFETY: the seal shows that `create` wrote it, and no other thread is changing it.
        unsafe { Self::verify(head).map(|()| &(*head).content) }
    }

    pub unsafe fn get_mut<'a>(head: *mut Self) -> Outcome<&'a mut T> {
        // SAFETY: the seal shows that `create` wrote it, and no other thread is using it.
        unsafe { Self::verify(head).map(|()| &mut (*head).content) }
    }

    /// Refuses another block that shares any byte with this one.
    pub unsafe fn ensure_apart(head: *const Self, other: usize, other_bytes: usize) -> Outcome {
        // SAFETY: as in `get`.
        let end = head.addr() + unsafe { Self::verify(head).map(|()| (*head).bytes) }?;
        ensure(
            other >= end || other.saturating_add(other_bytes) <= head.addr(),
            HSMRPL_ERROR_OUT_OF_RANGE,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A struct that began with two fields and has since gained a third.
    #[repr(C)]
    #[derive(Clone, Copy)]
    struct Grown([u32; 3]);

    // SAFETY: it is three integers, the first its size.
    unsafe impl Growable for Grown {
        const FIRST_SIZE: usize = 8;
    }

    #[test]
    fn an_older_caller_neither_gives_nor_gets_the_new_field() {
        let mut memory = [8, 5, 77];
        // SAFETY: the array is longer than the size that it states.
        unsafe {
            assert_eq!(growable::<Grown>(memory.as_ptr().cast()).unwrap().0, [8, 5, 0]);
            Out::<Grown>::growable(memory.as_mut_ptr().cast())
                .unwrap()
                .write(Grown([0, 6, 9]))
                .unwrap();
        }
        assert_eq!(memory, [8, 6, 77]);
    }
}
