//! Parses, checks, prints and evaluates Molang, the expression language of Minecraft Bedrock.
//!
//! This crate is internal to animc: its interface may change in any release.
//!
//! ```
//! use animc_molang::{Host, Memory, Program, Value};
//!
//! struct Clock(f32);
//! impl Host for Clock {
//!     fn query(&mut self, name: &str, _arguments: &[Value]) -> Option<Value> {
//!         (name == "anim_time").then_some(Value::Number(self.0))
//!     }
//! }
//!
//! let swing: Program = "Math.sin(query.anim_time * 90) * (30 + 10) - this".parse()?;
//! assert_eq!(swing.folded().to_string(), "math.sin(q.anim_time * 90) * 40 - this");
//! assert_eq!(swing.number(&mut Memory::default(), &mut Clock(1.0), 5.0)?, 35.0);
//! # Ok::<(), animc_molang::Problem>(())
//! ```
#![warn(missing_docs)]

mod ast;
mod check;
mod easing;
mod eval;
mod fold;
mod lexer;
mod math;
mod parser;
mod print;
mod problem;
mod program;
mod queries;
mod value;
mod version;

pub use ast::{Access, Expr, Kind, Operator, Scope, Span, Variable};
pub use check::Site;
pub use eval::{Host, NoHost};
pub use math::Function;
pub use problem::{Problem, ProblemKind, did_you_mean};
pub use program::Program;
pub use queries::{Domain, Query};
pub use value::{EntityId, Memory, Name, Resource, Value};
pub use version::Version;

/// How deep an expression may nest. A chain such as `a + b + c` takes one level per operator, as in the game.
pub const MAX_DEPTH: usize = 256;
/// How many times one `loop` runs at most.
pub const MAX_LOOP: usize = 1024;
/// How many members a struct may hold, those of its inner structs included.
pub const MAX_MEMBERS: usize = 256;
/// How many steps the loops of one evaluation may take, unless [`Memory::with_step_limit`] says otherwise.
pub const DEFAULT_STEP_LIMIT: u64 = 1_000_000;
