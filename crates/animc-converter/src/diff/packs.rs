//! Two whole Bedrock packs: each entity, each geometry and animation that no entity has, and each controller.

use animc_core::{Diagnostic, Length, Result};
use rayon::prelude::*;

use super::{Comparison, Side, compare};
use crate::formats::bedrock::{Counterparts, counterparts, open_with_geometry, read_subject};
use crate::{Input, ReadLog, ReadOptions};

/// The result of [`compare_packs`].
#[derive(Clone, Debug, Default)]
pub struct PackComparison {
    /// Those that both packs have and do not write alike, in the order of their names.
    pub changed: Vec<DefinitionComparison>,
    /// How many both packs write alike.
    pub unchanged: usize,
    pub unpaired: [Vec<String>; 2],
}

#[derive(Clone, Debug)]
pub struct DefinitionComparison {
    /// An entity's identifier, or an id.
    pub name: String,
    /// `None` where there is no motion, or none that is written differently.
    pub motion: Option<Comparison>,
    /// What differs besides the motion.
    pub differences: Vec<String>,
}

impl DefinitionComparison {
    pub fn is_same(&self) -> bool {
        self.differences.is_empty() && self.motion.as_ref().is_none_or(|motion| motion.same)
    }
}

impl PackComparison {
    pub fn is_same(&self) -> bool {
        self.unpaired.iter().all(Vec::is_empty) && self.changed.iter().all(DefinitionComparison::is_same)
    }
}

fn are_whole_packs(inputs: &[Input; 2], options: &ReadOptions) -> bool {
    let is_pack = |input: &Input| input.format.is_bedrock() && (input.is_folder() || input.is_archive());
    inputs.iter().all(is_pack) && options.bedrock.entity.is_none() && options.bedrock.geometry.is_none()
}

/// What differs in the scripts and controllers of two packs of one entity each. The entities are paired whatever
/// they are called, and so is a controller that was only renamed.
pub fn compare_logic(inputs: &[Input; 2], options: &ReadOptions) -> Result<Vec<String>> {
    if !are_whole_packs(inputs, options) {
        return Ok(Vec::new());
    }
    let open = |input| open_with_geometry(input, &options.bedrock, &mut ReadLog::default());
    let libraries = [&open(&inputs[0])?.0, &open(&inputs[1])?.0];
    if libraries.iter().any(|library| library.newest_entities().len() != 1) {
        return Ok(Vec::new());
    }
    let pairs = counterparts(libraries, &options.bedrock)?;
    let scripts = |side: usize| {
        let entity = pairs.values().find(|pair| pair.subjects[side].as_ref().is_some_and(|it| it.entity.is_some()));
        entity.and_then(|pair| pair.logic[side].as_ref())
    };
    let mut differences = Vec::new();
    if scripts(0) != scripts(1) {
        differences.push("the entity's scripts differ".to_owned());
    }
    let controllers = || pairs.iter().filter(|(_, pair)| pair.subjects.iter().all(Option::is_none));
    for (name, pair) in controllers().filter(|(_, pair)| pair.logic[0] != pair.logic[1]) {
        let is_renamed = |other: &Counterparts| other.logic[0] == pair.logic[1] && other.logic[1] == pair.logic[0];
        if pair.is_in == [true; 2] {
            differences.push(format!("{name} is written differently"));
        } else if !controllers().any(|(_, other)| is_renamed(other)) {
            differences.push(format!("{name} is only in {}", inputs[usize::from(pair.is_in[1])].path.display()));
        }
    }
    Ok(differences)
}

/// Compares two packs whole, if one of them holds several entities or geometries and `options` chooses none.
pub fn compare_packs(
    inputs: &[Input; 2],
    options: &ReadOptions,
    tolerance: Length,
    shell: Length,
) -> Result<Option<PackComparison>> {
    if !are_whole_packs(inputs, options) {
        return Ok(None);
    }
    let open = |input| open_with_geometry(input, &options.bedrock, &mut ReadLog::default());
    let libraries = [&open(&inputs[0])?.0, &open(&inputs[1])?.0];
    let holds_several = libraries.iter().any(|library| match library.newest_entities().len() {
        0 => library.all(|file| &file.geometries).count() > 1,
        count => count > 1,
    });
    if !holds_several {
        return Ok(None);
    }
    // A file that does not parse would pass for one that defines nothing.
    for library in libraries {
        for source in library.sources().iter().filter(|source| library.holds_definitions(source)) {
            source.json.as_ref().map_err(Clone::clone)?;
        }
    }
    let mut comparison = PackComparison::default();
    let mut paired = Vec::new();
    for (name, pair) in counterparts(libraries, &options.bedrock)? {
        match pair.is_in.iter().position(|is_in| !is_in) {
            Some(lacking) => comparison.unpaired[1 - lacking].push(name),
            None if pair.are_written_alike(libraries) && pair.logic[0] == pair.logic[1] => comparison.unchanged += 1,
            None => paired.push((name, pair)),
        }
    }
    let one = |(name, pair): &(String, Counterparts<'_>)| -> Result<DefinitionComparison> {
        let mut result = DefinitionComparison { name: name.clone(), motion: None, differences: Vec::new() };
        if pair.logic[0] != pair.logic[1] {
            let what = if pair.subjects[0].is_some() { "its scripts differ" } else { "it is written differently" };
            result.differences.push(what.to_owned());
        }
        if let [Some(ours), Some(theirs)] = &pair.subjects
            && !pair.are_written_alike(libraries)
        {
            let read = |side: usize, subject| {
                let mut log = ReadLog::default();
                let asset = read_subject(libraries[side], subject, options, &mut log);
                asset
                    .and_then(|asset| Ok((asset.validate()?, log.euler)))
                    .map_err(|it: Diagnostic| it.about(name).in_file(&inputs[side].path))
            };
            let assets = [read(0, ours)?, read(1, theirs)?];
            let side = |side: usize| Side {
                asset: &assets[side].0,
                euler: Some(&assets[side].1),
                format: inputs[side].format,
                whole: true,
            };
            match compare(side(0), side(1), tolerance, shell) {
                Ok(motion) => result.motion = Some(motion),
                Err(mismatch) => result.differences.push(mismatch.message().to_owned()),
            }
        }
        Ok(result)
    };
    comparison.changed = paired.par_iter().map(one).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    Ok(Some(comparison))
}
