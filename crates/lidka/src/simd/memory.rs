//! Prefetching and huge pages.
