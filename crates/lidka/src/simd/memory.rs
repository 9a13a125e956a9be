//! Help for large hash tables: prefetching, tag matching, sharing, and storage on huge pages.

use super::Line;
use bytemuck::Pod;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Starts to bring `items[index]` into the cache. An index out of range does no harm.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    prefetch_address(items.as_ptr().wrapping_add(index).cast());
}

/// Like [`prefetch`], for an item that may lie across two cache lines.
#[inline(always)]
pub(crate) fn prefetch_both_ends<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<u8>();
    prefetch_address(start);
    prefetch_address(start.wrapping_add(size_of::<T>() - 1));
}

#[inline(always)]
fn prefetch_address(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: every 64-bit Arm CPU has the instruction, and it never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Bit `i` of the result says whether byte `i` of `tags`, from the lowest, equals `tag`.
#[inline(always)]
pub(crate) fn matching_tags(tags: [u64; 2], tag: u8) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe {
        use std::arch::x86_64::{_mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8};
        let tags = std::mem::transmute::<[u64; 2], std::arch::x86_64::__m128i>(tags);
        _mm_movemask_epi8(_mm_cmpeq_epi8(tags, _mm_set1_epi8(tag as i8))) as u32
    }
    #[cfg(not(target_arch = "x86_64"))]
    matching_tags_in_integers(tags, tag)
}

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn matching_tags_in_integers([low, high]: [u64; 2], tag: u8) -> u32 {
    let differing = |tags: u64| crate::packing::pack_nonzero(tags ^ u64::from_le_bytes([tag; 8]));
    (differing(low) | differing(high) << 8) as u32 ^ 0xffff
}

/// An item of a table, as words that several threads may read and write at once.
#[repr(C)]
pub(crate) struct AtomicWords<const WIDE: usize, const NARROW: usize> {
    pub(crate) wide: [AtomicU64; WIDE],
    pub(crate) narrow: [AtomicU32; NARROW],
}

impl<const WIDE: usize, const NARROW: usize> AtomicWords<WIDE, NARROW> {
    /// The same memory as `items`, which must start on a multiple of 8 bytes.
    pub(crate) fn of<T: Pod>(items: &mut [T]) -> &[Self] {
        const { assert!(size_of::<T>() == size_of::<Self>() && NARROW.is_multiple_of(2)) };
        let start = items.as_mut_ptr().cast::<Self>();
        assert!(start.is_aligned());
        // SAFETY: the items have the same size and alignment, any bytes are valid for both types,
        // and the exclusive borrow keeps out every other access for as long as the result lives.
        unsafe { std::slice::from_raw_parts(start, items.len()) }
    }
}

/// An array that starts on a cache line. A small one lives on the heap. A large one is mapped on
/// huge pages where the system has them, and then takes memory only as it is written.
pub(crate) struct Pages<T> {
    start: NonNull<T>,
    len: usize,
    backing: Backing,
}

enum Backing {
    Heap(Vec<Line>),
    #[cfg(not(any(target_family = "wasm", miri)))]
    Mapped(memmap2::MmapMut),
}

// SAFETY: `start` points into `backing`, which this value owns alone.
unsafe impl<T: Send> Send for Pages<T> {}

impl<T: Pod> Pages<T> {
    pub(crate) fn new() -> Self {
        const { assert!(align_of::<T>() <= align_of::<Line>()) };
        Self { start: NonNull::dangling(), len: 0, backing: Backing::Heap(Vec::new()) }
    }

    /// Keeps the first `kept` items, and leaves the others with any value. Gives `None`, and
    /// changes nothing, if the system has no memory.
    pub(crate) fn resize(&mut self, len: usize, kept: usize) -> Option<()> {
        let bytes = len.checked_mul(size_of::<T>()).filter(|&bytes| bytes < usize::MAX / 2)?;
        if self.backing.resize_in_place(bytes).is_none() {
            let mut backing = Backing::new(bytes)?;
            let kept = &self[..kept.min(len)];
            // SAFETY: the new backing is separate, aligned for `T`, and holds `len` items.
            unsafe { backing.start().cast::<T>().as_ptr().copy_from(kept.as_ptr(), kept.len()) };
            self.backing = backing;
        }
        (self.start, self.len) = (self.backing.start().cast(), len);
        Some(())
    }
}

#[cfg(not(any(target_family = "wasm", miri)))]
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Clearing one huge page costs about as much as the faults for this many bytes of small pages.
#[cfg(not(any(target_family = "wasm", miri)))]
const LEAST_MAPPED_BYTES: usize = 256 << 10;

impl Backing {
    fn new(bytes: usize) -> Option<Self> {
        #[cfg(not(any(target_family = "wasm", miri)))]
        if bytes >= LEAST_MAPPED_BYTES {
            let map = memmap2::MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE_BYTES)).ok()?;
            // This is only a hint: small pages work too.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Some(Self::Mapped(map));
        }
        let (mut lines, count) = (Vec::new(), bytes.div_ceil(size_of::<Line>()));
        lines.try_reserve_exact(count).ok()?;
        lines.resize(count, Line::default());
        Some(Self::Heap(lines))
    }

    /// Linux moves pages without copying them, so a table never exists twice.
    fn resize_in_place(&mut self, bytes: usize) -> Option<()> {
        #[cfg(all(target_os = "linux", not(miri)))]
        if let (Self::Mapped(map), LEAST_MAPPED_BYTES..) = (&mut *self, bytes) {
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the map is anonymous, so all of any length is valid, and nothing borrows it.
            return unsafe { map.remap(bytes.next_multiple_of(HUGE_PAGE_BYTES), options) }.ok();
        }
        let _ = bytes;
        None
    }

    fn start(&mut self) -> NonNull<u8> {
        let start = match self {
            Self::Heap(lines) => lines.as_mut_ptr().cast(),
            #[cfg(not(any(target_family = "wasm", miri)))]
            Self::Mapped(map) => map.as_mut_ptr(),
        };
        NonNull::new(start).expect("an allocation is never at address 0")
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the backing holds `len` aligned items, whose bytes are all initialised, and only
        // plain data gets in.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and `self` is borrowed alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_of_matching_find_exactly_the_equal_tags() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut pick = || [0, 1, 0x7f, 0x80, 0x81, 0xff][random.usize(..6)];
            let (tags, tag) = ([(); 16].map(|()| pick()), pick());
            let expected: u32 = (0..16).map(|index| u32::from(tags[index] == tag) << index).sum();
            let tags = bytemuck::cast::<_, [u64; 2]>(tags).map(u64::from_le);
            assert_eq!(matching_tags(tags, tag), expected);
            assert_eq!(matching_tags_in_integers(tags, tag), expected);
        }
    }

    #[test]
    fn items_survive_moves_between_heap_and_map() {
        let mut pages = Pages::<u32>::new();
        pages.resize(100, 0).unwrap();
        pages.iter_mut().zip(0..).for_each(|(item, value)| *item = value);
        for len in [1000, 100_000, 2_000_000, 200_000, 100] {
            pages.resize(len, 100).unwrap();
            assert_eq!((pages.len(), pages.as_ptr().addr() % 64), (len, 0));
            assert!(pages[..100].iter().copied().eq(0..100));
        }
        assert!(pages.resize(usize::MAX / 2, 100).is_none());
        assert_eq!(pages.len(), 100);
    }
}
