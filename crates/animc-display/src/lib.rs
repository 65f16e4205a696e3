//! Java Edition display entities and how the client plays them (internal).
