//! Readers into the model and writers out of it (internal).
