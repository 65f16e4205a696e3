//! Which adaptive contexts each field of the stream uses. `docs/internals/animc-format.md` lists the same numbers.

/// A run of contexts. A unary code uses one for each of its bits, and the last for all bits after that.
#[derive(Clone, Copy)]
pub(crate) struct Contexts {
    first: usize,
    count: usize,
}

impl Contexts {
    pub const fn new(first: usize, count: usize) -> Self {
        Self { first, count }
    }

    #[inline]
    pub fn nth(self, index: usize) -> usize {
        self.first + index.min(self.count - 1)
    }

    /// Row `index` of a run that is a table, `width` to a row.
    pub fn row(self, index: usize, width: usize) -> Self {
        Self::new(self.first + index * width, width)
    }
}

macro_rules! lay_out {
    ($next:expr;) => {
        /// The first context of the residuals, which take all that follow.
        pub(crate) const RESIDUALS: usize = $next;
    };
    ($next:expr; $name:ident: $count:expr, $($rest:tt)*) => {
        pub(crate) const $name: Contexts = Contexts::new($next, $count);
        lay_out!($name.first + $name.count; $($rest)*);
    };
}

lay_out! {
    0;
    REST_MODEL: 3 * 4,
    REST_SCALE: 3,
    REST_FRESH: 26,
    REST_CHANGE: 12,
    REST_SIGN: 2,
    SLOT_COUNT: 1,
    SLOT_NODE: 3,
    SLOT_PROPERTY: 2 * 3,
    SLOT_USUAL: 3,
    SLOT_STEP: 5,
    SHARED_COUNT: 3,
    SHARED_MOVES: 1,
    USE: 4 * 4 * 3,
    BORROW_SLOT: 2,
    BORROW_INDEX: 3,
    GROUP: 3,
    GROUP_MODE: 2,
    GRID_FLAGS: 4,
    GRID_RATE: 6,
    GRID_COUNT: 7,
    TICK_FIRST: 2,
    TICK_STEP: 6,
    TICK_NUDGE: 4,
    TRACK_MODE: 2 * 3,
    CLOSED: 2,
    MOVES: 2 * 3,
    STEP: 3 * 5,
    REFERENCE: 3 * 7,
    GAIN: 7,
    REFINE: 5,
}

/// Contexts for one expected size of residual.
pub(crate) const BUCKET_WIDTH: usize = 12;
pub(crate) const BUCKETS: usize = 44;

pub(crate) const CONTEXT_COUNT: usize = RESIDUALS + BUCKETS * BUCKET_WIDTH;
