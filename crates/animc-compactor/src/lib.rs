//! The searches under an error bound (internal).
