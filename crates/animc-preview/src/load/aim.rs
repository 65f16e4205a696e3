//! A point that the user asks to see.

use std::str::FromStr;

use animc_core::{Diagnostic, Result, Rig};
use animc_files::Pattern;
use glam::DVec3;

use crate::scene::Target;

/// A `--target`.
#[derive(Clone, Debug)]
pub struct Aim {
    bone: Pattern,
    point: DVec3,
}

impl FromStr for Aim {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let aim = text.rsplit_once('=').and_then(|(bone, point)| {
            let numbers: Vec<f64> = point.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
            Some(Self { bone: Pattern::new(bone), point: DVec3::from_array(numbers.try_into().ok()?) })
        });
        aim.filter(|aim| aim.point.is_finite())
            .ok_or_else(|| Diagnostic::new("give a bone and three numbers, like head=0,1.5,2"))
    }
}

impl Aim {
    pub(super) fn on(&self, rig: &Rig) -> Result<Target> {
        let names = Vec::from_iter((0..rig.nodes.len()).map(|node| rig.label(node)));
        let node = self.bone.select(&names, "bone")?[0];
        Ok(Target { label: format!("target of {}", names[node]), point: self.point, node: Some(node) })
    }
}
