//! Reads, writes and plays .animc files.
