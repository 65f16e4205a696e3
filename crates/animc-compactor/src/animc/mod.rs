//! The smallest `.animc` inside a tolerance.
