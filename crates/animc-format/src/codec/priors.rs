use super::contexts::CONTEXT_COUNT;

pub(crate) const PRIORS: [u8; CONTEXT_COUNT] = [128; CONTEXT_COUNT];
