//! Parameters, masks and layers: from names to indices.

use std::collections::BTreeSet;

use animc_core::{Asset, Diagnostic, Result};
use animc_files::Pattern;
use animc_mixer::{Graph, Layer, Mask, Parameter, Reference, State, Transition, Tree, Value};

use super::{condition, lints};
use crate::blend::{branches, select_bones};
use crate::config::{self, At, Mix, Mode, Name, NameOr, Number, Source, Table};

const DEFAULT_FADE: f64 = 0.2;

pub(super) fn graph(
    entity: &config::Entity,
    asset: &Asset,
    source: &Source,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Graph> {
    let parameters = entity.parameters.iter().map(|(name, written)| parameter(name, written, source));
    let masks = entity.masks.iter().map(|(name, written)| Ok((name.clone(), mask(written, asset, source)?)));
    let scope = Scope {
        source,
        asset,
        parameters: parameters.collect::<Result<_>>()?,
        masks: Table(masks.collect::<Result<_>>()?),
    };
    let mut layers = Vec::new();
    for (name, written) in entity.layers.iter() {
        let layer = scope.layer(name, written)?;
        warnings.extend(lints::of_layer(&layer, written, &asset.clips, source));
        layers.push(layer);
    }
    Ok(Graph::new(scope.parameters, layers))
}

fn parameter(name: &Name, written: &config::Parameter, source: &Source) -> Result<Parameter> {
    for word in [name].into_iter().chain(written.choices.iter().flatten()) {
        source.check_name("a parameter or a choice", word)?;
        if condition::KEYWORDS.contains(&word.as_str()) {
            return Err(source.fault(
                word,
                format!("{word:?} has a meaning of its own in conditions"),
                "pick another name",
            ));
        }
    }
    let mut choices = BTreeSet::new();
    if let Some(twice) = written.choices.iter().flatten().find(|choice| !choices.insert(choice.as_str())) {
        return Err(source.fault(twice, format!("the choice {twice:?} is there twice"), "remove one"));
    }
    let mut parameter = match (written.range, &written.choices) {
        (None, None) => Parameter::new(name.as_str(), 0.0, 1.0),
        (Some([min, max]), None) if min < max => Parameter::new(name.as_str(), min, max),
        (None, Some(choices)) if choices.len() > 1 => {
            Parameter::choice(name.as_str(), choices.iter().map(|choice| choice.value.clone()).collect())
        }
        _ => {
            let help = "give it a rising range like [0, 1], or two or more choices, or neither for true and false";
            return Err(source.fault(name, format!("the parameter {name:?} has no values to take"), help));
        }
    };
    if let Some(default) = &written.default {
        parameter.default = match &default.value {
            NameOr::Name(choice) => {
                source.find("choice", &named(default, choice), parameter.choices.iter().map(String::as_str))? as f64
            }
            NameOr::Other(Number::Plain(number)) => *number,
            NameOr::Other(Number::Flag(flag)) => f64::from(*flag),
        };
        let whole = written.range.is_some() || parameter.default.fract() == 0.0;
        if !(whole && (parameter.min..=parameter.max).contains(&parameter.default)) {
            return Err(source.fault(
                default,
                format!("{name:?} cannot take its default"),
                "give it a range that holds it",
            ));
        }
    }
    Ok(parameter)
}

/// The name inside a value that may be one.
pub(super) fn named<T>(place: &At<T>, name: &str) -> Name {
    At { value: name.to_owned(), offset: place.offset }
}

fn mask(written: &config::Mask, asset: &Asset, source: &Source) -> Result<Mask> {
    let select = |name: &Name| {
        select_bones(asset, &Pattern::new(name.as_str())).map_err(|error| source.locate(name.offset, error))
    };
    let select_all = |names: &[Name]| names.iter().map(select).collect::<Result<Vec<_>>>().map(|found| found.concat());
    let whole = branches(asset, &select_all(&written.include)?, &select_all(&written.exclude)?);
    written.weights.iter().try_fold(whole, |mask, (name, weight)| {
        let weight = fraction(name, *weight, source)?;
        Ok(select(name)?.into_iter().fold(mask, |mask, node| mask.with_weight(node, weight)))
    })
}

fn fraction<T>(place: &At<T>, weight: f64, source: &Source) -> Result<f64> {
    let refusal = || source.fault(place, format!("the weight {weight} is out of range"), "give a number from 0 to 1");
    Some(weight).filter(|weight| (0.0..=1.0).contains(weight)).ok_or_else(refusal)
}

/// What the names in a layer may refer to.
struct Scope<'a> {
    source: &'a Source,
    asset: &'a Asset,
    parameters: Vec<Parameter>,
    masks: Table<Mask>,
}

impl Scope<'_> {
    fn layer(&self, name: &Name, written: &config::Layer) -> Result<Layer> {
        self.source.check_name("a layer", name)?;
        if written.states.is_empty() {
            let help = "give it one, like states = { idle = \"idle\" }";
            return Err(self.source.fault(name, format!("the layer {name:?} has no state"), help));
        }
        let states = written.states.iter().map(|(name, own)| {
            self.source.check_name("a state", name)?;
            let mut tree = self.tree(Some(own))?;
            if written.mode == Mode::Add && !only_adds(&tree) {
                let reference = first_frame(&tree, 0.0);
                tree = Tree::Below.plus(self.addable(tree, own)?, reference, Value::Fixed(1.0), None);
            }
            Ok(State::new(name.as_str(), tree))
        });
        let mut layer = Layer::new(name.as_str(), states.collect::<Result<_>>()?);
        (layer.weight, layer.mask) = (self.weight(written.weight.as_ref())?, self.mask(written.mask.as_ref())?);
        layer.transitions =
            written.transitions.iter().map(|way| self.transition(way, written)).collect::<Result<_>>()?;
        Ok(layer)
    }

    fn transition(&self, written: &config::Transition, layer: &config::Layer) -> Result<Transition> {
        let state = |name: &Name| self.source.find("state", name, layer.states.names());
        let from = match written.from.as_ref().map(|from| (from, &from.value)) {
            None => Vec::new(),
            Some((from, NameOr::Name(name))) => vec![state(&named(from, name))?],
            Some((from, NameOr::Other(names))) if names.is_empty() => {
                return Err(self.source.fault(from, "the transition leaves no state", "leave `from` out to mean all"));
            }
            Some((_, NameOr::Other(names))) => names.iter().map(state).collect::<Result<_>>()?,
        };
        let when = condition::parse(&written.when, &self.parameters)
            .map_err(|(byte, error)| self.source.locate(written.when.offset + 1 + byte, error))?;
        let fade = self.source.seconds(written.fade.as_ref().or(layer.fade.as_ref()), DEFAULT_FADE)?;
        Ok(Transition::new(from, state(&written.to)?, when, fade))
    }

    fn tree(&self, written: Option<&config::Tree>) -> Result<Tree> {
        let Some(written) = written else { return Ok(Tree::Below) };
        let mix = match &written.value {
            NameOr::Name(clip) => return Ok(Tree::Clip(self.clip(&named(written, clip))?)),
            NameOr::Other(mix) => mix,
        };
        let (weight, mask) = (self.weight(mix.weight.as_ref())?, self.mask(mix.mask.as_ref())?);
        let blends = mix.from.is_some() || mix.to.is_some();
        let adds = mix.base.is_some() || mix.add.is_some() || mix.reference.is_some() || mix.reference_time.is_some();
        let weighted = mix.weight.is_some() || mix.mask.is_some();
        match (&mix.by, &mix.clips) {
            (None, None) if !(blends || adds || weighted) => Ok(Tree::Below),
            (Some(by), Some(clips)) if !(blends || adds || weighted) => self.by_parameter(by, clips),
            (None, None) if mix.to.is_some() && !adds => {
                Ok(self.tree(mix.from.as_ref())?.blend(self.tree(mix.to.as_ref())?, weight, mask))
            }
            (None, None) if mix.add.is_some() && !blends => {
                let motion = self.addable(self.tree(mix.add.as_ref())?, written)?;
                let reference = self.reference(mix, &motion)?;
                Ok(self.tree(mix.base.as_ref())?.plus(motion, reference, weight, mask))
            }
            _ => {
                let help = "give `by` and `clips`; or `from`, `to`, `weight`, `mask`; or `base`, `add`, `reference`, `weight`, `mask`";
                Err(self.source.fault(written, "these keys make no one kind of mix", help))
            }
        }
    }

    /// The layers below are in the sum already, so a motion that shows them would count them twice.
    fn addable(&self, motion: Tree, written: &config::Tree) -> Result<Tree> {
        let mut shows_below = false;
        motion.walk(&mut |node| shows_below |= *node == Tree::Below);
        if shows_below {
            let help = "name a clip for `from`; to add a part of a clip, write { add = \"CLIP\", weight = 0.5 }";
            return Err(self.source.fault(written, "what is added cannot hold the pose of the layers below", help));
        }
        Ok(motion)
    }

    fn by_parameter(&self, by: &Name, clips: &Table<f64>) -> Result<Tree> {
        let points = clips.iter().map(|(clip, position)| Ok((*position, self.clip(clip)?)));
        let mut points: Vec<(f64, usize)> = points.collect::<Result<_>>()?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        if points.is_empty() || !points.is_sorted_by(|a, b| a.0 < b.0) {
            let help = "write it like clips = { idle = 0, walk = 1.5 }";
            return Err(self.source.fault(by, "each clip of this blend needs a value of its own", help));
        }
        Ok(Tree::ByParameter { parameter: self.parameter(by)?, points })
    }

    fn reference(&self, mix: &Mix, motion: &Tree) -> Result<Reference> {
        let seconds = self.source.seconds(mix.reference_time.as_ref(), 0.0)?;
        let reference = match &mix.reference {
            None => first_frame(motion, seconds),
            Some(name) if name.as_str() == "rest" => Reference::Rest,
            Some(name) => Reference::Clip(self.clip(name)?, seconds),
        };
        match (reference, &mix.reference_time) {
            (Reference::Clip(clip, _), Some(time)) if seconds > self.asset.clips[clip].duration => {
                let help = format!("the clip lasts {:.3} s", self.asset.clips[clip].duration);
                Err(self.source.fault(time, "the reference is after the end of its clip", help))
            }
            _ => Ok(reference),
        }
    }

    fn weight(&self, written: Option<&config::Weight>) -> Result<Value> {
        let Some(written) = written else { return Ok(Value::Fixed(1.0)) };
        match &written.value {
            NameOr::Name(name) => self.parameter(&named(written, name)).map(Value::Parameter),
            NameOr::Other(weight) => fraction(written, *weight, self.source).map(Value::Fixed),
        }
    }

    fn mask(&self, name: Option<&Name>) -> Result<Option<Mask>> {
        name.map(|name| Ok(self.masks[self.source.find("mask", name, self.masks.names())?].1.clone())).transpose()
    }

    fn clip(&self, name: &Name) -> Result<usize> {
        self.source.find("clip", name, self.asset.clips.iter().map(|clip| &clip.name[..]))
    }

    fn parameter(&self, name: &Name) -> Result<usize> {
        self.source.find("parameter", name, self.parameters.iter().map(|parameter| &parameter.name[..]))
    }
}

/// Whether a tree is the pose of the layers below, with any number of additions.
fn only_adds(tree: &Tree) -> bool {
    match tree {
        Tree::Add { base, .. } => only_adds(base),
        other => *other == Tree::Below,
    }
}

/// A moment of the first clip that a tree plays.
fn first_frame(tree: &Tree, seconds: f64) -> Reference {
    let mut first = None;
    tree.walk(&mut |node| first = first.or(node.clips().next()));
    first.map_or(Reference::Rest, |clip| Reference::Clip(clip, seconds))
}
