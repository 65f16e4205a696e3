//! The fewest display entity updates inside a tolerance.
