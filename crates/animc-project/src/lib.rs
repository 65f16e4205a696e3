//! animc.toml and the build (internal).
