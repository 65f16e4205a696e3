//! What a user asks a bone to do.

use std::str::FromStr;

use animc_core::{Diagnostic, Length, Result};
use animc_files::unknown_name;

use super::formula::{Direction, Formula, Limit, Point, Pole};

/// What a bone is to do.
#[derive(Clone, Debug)]
pub enum Goal {
    /// Its pivot sits on the point.
    Target { at: Point },
    /// `axis`, a direction of its own frame, aims at the point.
    LookAt { at: Point, axis: Direction, yaw_limit: Option<Limit>, pitch_limit: Option<Limit> },
    /// Its cubes stretch between the points. A bone that the geometry lacks is added, this many pixels thick.
    Line { from: Point, to: Point, axis: Option<Direction>, thickness: f64 },
    /// Its pivot reaches for the point by turning its parent and grandparent.
    Ik { at: Point, pole: Option<Pole> },
    /// It stays as it is, and the script tells where it is. It may be a locator.
    Locate,
}

impl Goal {
    /// Its word in names. It has no underscore.
    pub(crate) fn word(&self) -> &'static str {
        match self {
            Self::Target { .. } => "target",
            Self::LookAt { .. } => "look",
            Self::Line { .. } => "line",
            Self::Ik { .. } => "ik",
            Self::Locate => "locate",
        }
    }

    /// Each point with its label, the one that the bone goes for first.
    pub fn points(&self) -> Vec<(&'static str, &Point)> {
        match self {
            Self::Ik { at, pole: Some(Pole::Point(pole)) } => vec![("at", at), ("pole", pole)],
            Self::Target { at } | Self::LookAt { at, .. } | Self::Ik { at, .. } => vec![("at", at)],
            Self::Line { from, to, .. } => vec![("to", to), ("from", from)],
            Self::Locate => Vec::new(),
        }
    }
}

/// What the server keeps a point on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    /// The eyes of the nearest player.
    NearestPlayer,
    /// The ground under the bone's rest position.
    Ground,
}

impl Feed {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::NearestPlayer => "nearest-player",
            Self::Ground => "ground",
        }
    }
}

impl FromStr for Feed {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let feeds = [Self::NearestPlayer, Self::Ground];
        let found = feeds.into_iter().find(|feed| feed.name() == text);
        found.ok_or_else(|| unknown_name("feed", text, feeds.map(Self::name)))
    }
}

/// All that goes into one script.
#[derive(Clone, Debug)]
pub struct Request {
    /// In any case.
    pub bone: String,
    pub goal: Goal,
    /// The scale along each axis, if not that of the entity which is followed, or 1.
    pub entity_scale: Option<[Formula; 3]>,
    /// The degrees by which the whole model is pitched, nose down, about the entity's position.
    pub body_pitch: Option<Formula>,
    /// From 0 to 1.
    pub weight: Option<Formula>,
    /// The seconds in which 63 % of a gap is closed; 0 for none.
    pub smoothing: f64,
    /// Clips that play together meanwhile, besides all that a followed entity plays.
    pub during: Vec<String>,
    /// Their time in seconds. Without one, the script follows each clip's own clock.
    pub time: Option<Formula>,
    /// What sets a `property:` point on every tick.
    pub feed: Option<Feed>,
    /// The greatest miss, if not 0.05 px, or 0.1 px where clips move the bone.
    pub tolerance: Option<Length>,
}

impl Request {
    pub fn new(bone: impl Into<String>, goal: Goal) -> Self {
        Self {
            bone: bone.into(),
            goal,
            entity_scale: None,
            body_pitch: None,
            weight: None,
            smoothing: 0.0,
            during: Vec::new(),
            time: None,
            feed: None,
            tolerance: None,
        }
    }

    pub(crate) fn scale(&self) -> [Formula; 3] {
        self.entity_scale.clone().unwrap_or_else(|| [1.0; 3].map(Formula::from))
    }

    /// Whether the script can be off: by its weight, or until the server sets its point.
    pub(crate) fn is_switchable(&self) -> bool {
        self.weight.is_some() || matches!(self.goal.points().first(), Some(("at", Point::Property(_))))
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |message: String, help: &str| Err(Diagnostic::new(message).with_cure(help));
        let is_absurd = |scale: &f64| !(1e-3..=1e3).contains(&scale.abs());
        if let Some(scale) = self.scale().iter().filter_map(Formula::constant).find(is_absurd) {
            return refuse(format!("no bone can be placed at an entity scale of {scale}"), "give 0.001 to 1000");
        }
        if !(self.smoothing == 0.0 || (1e-3..=3600.0).contains(&self.smoothing)) {
            return refuse(format!("cannot smooth over {} seconds", self.smoothing), "give 0, or 0.001 to 3600");
        }
        if self.feed.is_some() && !matches!(self.goal.points().first(), Some((_, Point::Property(_)))) {
            return refuse("the server can feed only a property".into(), "write the point as property:NAMESPACE:NAME");
        }
        Ok(())
    }
}
