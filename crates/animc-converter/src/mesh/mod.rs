//! Turns triangle meshes into boxes and one atlas.
