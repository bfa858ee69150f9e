//! Room for the millions of values of a long recording.

/// As [`Vec::with_capacity`], in huge pages where the system grants them on request. Handing out small
/// pages one fault at a time takes longer than filling them.
pub(crate) fn large_vec<T>(capacity: usize) -> Vec<T> {
    let values = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE_BYTES: usize = 2 << 20;
        let start = values.as_ptr().cast::<u8>();
        let skipped_bytes = start.align_offset(HUGE_PAGE_BYTES);
        let bytes = (capacity * size_of::<T>()).saturating_sub(skipped_bytes) & !(HUGE_PAGE_BYTES - 1);
        if bytes > 0 {
            // SAFETY: the range lies within the allocation, and this advice leaves its contents alone.
            unsafe { libc::madvise(start.add(skipped_bytes).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    values
}
