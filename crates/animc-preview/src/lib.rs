//! The preview page and pictures (internal).
