//! Parses, prints and evaluates Molang (internal).
