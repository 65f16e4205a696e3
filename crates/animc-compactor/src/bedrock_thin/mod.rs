//! Thins the keys of Bedrock animations that exist.
