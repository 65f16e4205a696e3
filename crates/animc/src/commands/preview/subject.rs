//! Reads an input together with its hit zones and target points.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use animc_converter::formats::{self, bedrock};
use animc_converter::{EulerClips, Family, Format, Input, ReadOptions};
use animc_core::{Diagnostic, Result, Rig};
use animc_files::{Pattern, has_extension};
use animc_preview::{Subject, Target};
use animc_project::config;
use animc_transform::{Source, Transforms};
use glam::DVec3;

use super::character;
use crate::report::Reporter;

pub struct Opened {
    pub subject: Subject,
    pub format: &'static Format,
    pub euler: EulerClips,
}

/// Adds all that it reads to `files`.
pub fn open(
    path: &Path,
    options: &ReadOptions,
    transforms: &Transforms,
    files: &mut Vec<PathBuf>,
    reporter: &Reporter,
) -> Result<Opened> {
    let inside = Some(path.join(config::FILE_NAME)).filter(|file| file.is_file());
    let project = inside.or_else(|| has_extension(path, &["toml"]).then(|| path.to_owned()));
    let mut scale = 1.0;
    let Opened { mut subject, format, euler } = if let Some(project) = project {
        files.push(project.clone());
        let mut subject = character::of_project(&project, options, files, reporter)?;
        let report;
        (subject.asset, report) = transforms
            .apply(Source { asset: subject.asset, meshes: Default::default() }, &mut Vec::new())
            .map_err(|error| error.in_file(path))?;
        scale = report.scale;
        Opened { subject, format: formats::named("animc").unwrap_or(&formats::INPUTS[0]), euler: EulerClips::new() }
    } else {
        files.push(path.to_owned());
        read(path, options, transforms, files, &mut scale, reporter)?
    };
    for zone in &mut subject.zones {
        (zone.ends, zone.radius) = (zone.ends.map(|end| end * scale), zone.radius * scale);
    }
    Ok(Opened { subject, format, euler })
}

fn read(
    path: &Path,
    options: &ReadOptions,
    transforms: &Transforms,
    files: &mut Vec<PathBuf>,
    scale: &mut f64,
    reporter: &Reporter,
) -> Result<Opened> {
    let name = path.file_name().map_or_else(|| Input::stem_of(path), |name| name.to_string_lossy().into_owned());
    let input = Input::open(path)?;
    let loaded = animc_converter::load(&input, options, transforms)?;
    reporter.warn_all(&loaded.warnings);
    files.extend(loaded.files);
    *scale = loaded.report.scale;
    let mut subject = Subject::new(name, loaded.asset);
    if input.format.is_bedrock() {
        let points = bedrock::target_points(&input, &options.bedrock).map_err(|error| error.in_file(path))?;
        subject.targets.extend(points.into_iter().map(|(label, point)| Target { label, point, node: None }));
    } else if input.format.family == Family::Animc {
        subject.zones = character::stored_zones(&input, &subject.asset).map_err(|error| error.in_file(path))?;
    }
    Ok(Opened { subject, format: input.format, euler: loaded.euler })
}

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
    pub fn on(&self, rig: &Rig) -> Result<Target> {
        let names = Vec::from_iter((0..rig.nodes.len()).map(|node| rig.label(node)));
        let node = self.bone.select(&names, "bone")?[0];
        Ok(Target { label: format!("target of {}", names[node]), point: self.point, node: Some(node) })
    }
}
