//! `animc molang`: its flags.

mod eval;
mod generate;
mod show;

use std::path::PathBuf;

use animc_core::{Length, PIXELS_PER_METRE, Result};
use animc_targeting::{Direction, Feed, Formula, Goal, Limit, Point, Pole, Request};

use crate::flags::{ForceArgs, ReadArgs};
use crate::report::{Reporter, Status};

const POINTS: &str = "A POINT is a world position: X,Y,Z, each a number or Molang, or property:NS:NAME for the entity \
    properties NS:NAME_x, _y and _z.";

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  animc molang look-at my_pack --bone head --at 0,64,0 --into my_pack
  animc molang ik boxer.glb --bone glove.L --at property:demo:hand
  animc molang eval \"math.sin(q.life_time * 90)\" --set q.life_time=0.5")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Put a bone's pivot on a point of the world
    #[command(after_help = POINTS)]
    Target {
        /// Where the pivot goes
        #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
        at: Point,
        #[command(flatten)]
        drive: DriveArgs,
    },
    /// Aim a bone, such as a head or a turret, at a point of the world
    #[command(after_help = POINTS)]
    LookAt {
        /// What it aims at
        #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
        at: Point,
        /// The side of the bone that aims: front, back, up, down, left, right; +x to -z; or X,Y,Z
        #[arg(long, value_name = "DIRECTION", default_value = "front", allow_hyphen_values = true)]
        axis: Direction,
        /// How far it may turn from rest: 60, or -30,60 for left and right
        #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
        yaw_limit: Option<Limit>,
        /// How far it may tilt from rest: 45, or -60,20 for up and down
        #[arg(long, value_name = "DEGREES", allow_hyphen_values = true)]
        pitch_limit: Option<Limit>,
        #[command(flatten)]
        drive: DriveArgs,
    },
    /// Stretch a bone's cube between two points of the world; a bone that the rig lacks is added
    #[command(after_help = POINTS)]
    Line {
        /// Where the end at the pivot goes
        #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
        from: Point,
        /// Where the other end goes
        #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
        to: Point,
        /// The way that the cube runs, +x to -z [default: along its longest side, away from the pivot]
        #[arg(long, value_name = "DIRECTION", allow_hyphen_values = true)]
        axis: Option<Direction>,
        /// How thick the cube of an added bone is
        #[arg(long, value_name = "LEN", default_value = "1px")]
        thickness: Length,
        #[command(flatten)]
        drive: DriveArgs,
    },
    /// Bring a hand or a foot to a point of the world by turning its parent and grandparent
    #[command(after_help = POINTS)]
    Ik {
        /// Where the bone's pivot goes
        #[arg(long, value_name = "POINT", allow_hyphen_values = true)]
        at: Point,
        /// What the knee or elbow bends towards: a POINT, or front, back, up, down, left or right [default: as it is
        /// bent at rest, else front]
        #[arg(long, value_name = "POINT|DIRECTION", allow_hyphen_values = true)]
        pole: Option<Pole>,
        #[command(flatten)]
        drive: DriveArgs,
    },
    /// Tell where a bone or a locator is in the world, as Molang and as a script-API module
    Locate {
        /// The clip that plays [default: what a pack's entity plays; for the module, the rest pose]
        #[arg(long, visible_alias = "during", value_name = "CLIP", id = "clip")]
        clip: Option<String>,
        #[command(flatten)]
        rig: RigArgs,
    },
    /// Evaluate Molang in 32 bits, as the game does
    Eval(eval::Args),
}

/// The flags of the generators that move a bone.
#[derive(Debug, clap::Args)]
struct DriveArgs {
    /// A clip that plays meanwhile, for a bare geometry; all that a pack's entity plays is followed anyway (repeatable)
    #[arg(long = "during", value_name = "CLIP", id = "clip")]
    during: Vec<String>,

    /// Fade the script in and out, from 0 to 1
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    weight: Option<Formula>,

    /// Trail behind the point, closing 63% of the gap in this time
    #[arg(long, visible_alias = "smoothing", value_name = "SECONDS", value_parser = crate::flags::number)]
    smooth: Option<f64>,

    /// Have the server keep a property: point on the nearest player's eyes, or on the ground under the bone
    #[arg(long, value_name = "nearest-player|ground")]
    feed: Option<Feed>,

    #[command(flatten)]
    rig: RigArgs,
}

/// The flags of every generator.
#[derive(Debug, clap::Args)]
struct RigArgs {
    /// A .geo.json, a pack, or any other input that has a rig
    rig: PathBuf,

    /// The bone, by its name in the source or on Bedrock
    #[arg(long)]
    bone: String,

    /// The clip's time in seconds, as a number or Molang [default: the clip's own clock]
    #[arg(long, value_name = "EXPR", requires = "clip", allow_hyphen_values = true)]
    time: Option<Formula>,

    /// The client entity's scale, as a number or Molang [default: the entity's, if a pack is given; else 1]
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    entity_scale: Option<Formula>,

    /// The whole model is pitched about the entity's position, by q.body_x_rotation or by EXPR degrees
    #[arg(long, value_name = "EXPR", num_args = 0..=1, require_equals = true, default_missing_value = "q.body_x_rotation")]
    body_pitch: Option<Formula>,

    /// The largest miss of a position that is allowed [default: 0.05px; 0.1px if clips move the bone]
    #[arg(long, value_name = "LEN")]
    tolerance: Option<Length>,

    /// Install the script in this resource pack, or in this folder that holds both packs
    #[arg(long, value_name = "PACK")]
    into: Option<PathBuf>,

    /// The behavior pack for properties and script-API modules, if --into does not hold it
    #[arg(long, alias = "behaviour-pack", value_name = "PACK", requires = "into")]
    behavior_pack: Option<PathBuf>,

    #[command(flatten)]
    force: ForceArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &Args, reporter: &Reporter) -> Result<Status> {
    let (goal, drive) = match &args.command {
        Command::Eval(args) => return eval::run(args, reporter),
        Command::Locate { clip, rig } => {
            return generate::run(rig, rig.request(Goal::Locate, clip.as_slice()), reporter);
        }
        Command::Target { at, drive } => (Goal::Target { at: at.clone() }, drive),
        Command::Ik { at, pole, drive } => (Goal::Ik { at: at.clone(), pole: pole.clone() }, drive),
        &Command::LookAt { ref at, axis, yaw_limit, pitch_limit, ref drive } => {
            (Goal::LookAt { at: at.clone(), axis, yaw_limit, pitch_limit }, drive)
        }
        Command::Line { from, to, axis, thickness, drive } => {
            let thickness = thickness.metres() * PIXELS_PER_METRE;
            (Goal::Line { from: from.clone(), to: to.clone(), axis: *axis, thickness }, drive)
        }
    };
    let mut request = drive.rig.request(goal, &drive.during);
    (request.weight, request.smoothing, request.feed) = (drive.weight.clone(), drive.smooth.unwrap_or(0.0), drive.feed);
    generate::run(&drive.rig, request, reporter)
}

impl RigArgs {
    fn request(&self, goal: Goal, during: &[String]) -> Request {
        Request {
            entity_scale: self.entity_scale.as_ref().map(|scale| [(); 3].map(|()| scale.clone())),
            body_pitch: self.body_pitch.clone(),
            during: during.to_vec(),
            time: self.time.clone(),
            tolerance: self.tolerance,
            ..Request::new(&self.bone, goal)
        }
    }
}
