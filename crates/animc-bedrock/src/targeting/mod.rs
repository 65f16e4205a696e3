//! Scripts that put a bone on a point of the world.
