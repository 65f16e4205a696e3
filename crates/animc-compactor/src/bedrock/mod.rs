//! The fewest Bedrock keys inside a tolerance.
