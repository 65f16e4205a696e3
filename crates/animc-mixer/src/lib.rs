//! Masks, layers, blend trees, state machines and contacts.
