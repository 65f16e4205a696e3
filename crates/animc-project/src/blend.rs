//! One mix of clips, baked into a clip.

use animc_core::{Asset, Clip, Diagnostic, LoopMode, Result};
use animc_files::Pattern;
use animc_mixer::{Character, Graph, Mask, Reference, SLACK, Timeline, Tree, Value, bake, edit};

/// Between the keys of its clips a mix takes a curved path, so it gets at least this many keys a second.
const LEAST_RATE: f64 = 60.0;

/// A clip that is laid over the mix so far.
#[derive(Clone, Debug)]
pub struct Overlay {
    pub clip: Pattern,
    /// Whether it is added, rather than blended in.
    pub adds: bool,
    /// What an added clip is measured from: the first frame of this clip or `rest`, and else its own.
    pub reference: Option<String>,
    pub weight: f64,
    /// Whether it loops, whatever its source says.
    pub repeats: bool,
    /// The branches to which it applies; all, if there is none.
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
}

/// The one clip that `pattern` names. Without a pattern, the asset must have only one.
pub fn find_clip(asset: &Asset, pattern: Option<&Pattern>) -> Result<usize> {
    let names: Vec<String> = (0..asset.clips.len()).map(|clip| asset.clip_label(clip)).collect();
    let found = pattern.unwrap_or(&Pattern::new("*")).select(&names, "clip")?;
    let exact = found.iter().find(|&&clip| pattern.is_some_and(|pattern| pattern.to_string() == names[clip]));
    match (exact, &found[..]) {
        (Some(&clip), _) | (None, &[clip]) => Ok(clip),
        _ => {
            let listed: Vec<&str> = found.iter().take(12).map(|&clip| &names[clip][..]).collect();
            let message = format!("{} clips could be meant: {}", found.len(), listed.join(", "));
            Err(Diagnostic::new(message).with_cure("name one; --clip names the one to start from"))
        }
    }
}

/// The branches `include`, or the whole rig if there is none, without the branches `exclude`.
pub(crate) fn branches(asset: &Asset, include: &[usize], exclude: &[usize]) -> Mask {
    let nodes = &asset.rig.nodes;
    let roots = (0..nodes.len()).filter(|&node| include.is_empty() && nodes[node].parent.is_none());
    let included = roots.chain(include.iter().copied()).map(|node| (node, 1.0));
    Mask::from_branches(&asset.rig, &included.chain(exclude.iter().map(|&node| (node, 0.0))).collect::<Vec<_>>())
}

pub fn select_bones(asset: &Asset, pattern: &Pattern) -> Result<Vec<usize>> {
    pattern.select(&(0..asset.rig.nodes.len()).map(|node| asset.rig.label(node)).collect::<Vec<_>>(), "bone")
}

/// The rate at which mixes of these clips are baked: a multiple of their own, so that their keys stay.
pub fn default_rate(clips: &[Clip]) -> f64 {
    let own = clips.iter().filter_map(|clip| clip.frame_rate).reduce(f64::max).unwrap_or(LEAST_RATE);
    own * (LEAST_RATE / own).ceil()
}

/// Bakes `overlays` over `base`. By default it lasts as long as the longest clip.
pub fn mix(asset: &Asset, base: Clip, overlays: &[Overlay], duration: Option<f64>, rate: Option<f64>) -> Result<Clip> {
    let mut clips = vec![base];
    let mut references = Vec::new();
    let mut tree = Tree::Clip(0);
    // For each node, the one clip that moves it, if there is only one.
    let mut movers = vec![Some(0); asset.rig.nodes.len()];
    for overlay in overlays {
        let select = |patterns: &[Pattern]| -> Result<Vec<usize>> {
            Ok(patterns.iter().map(|pattern| select_bones(asset, pattern)).collect::<Result<Vec<_>>>()?.concat())
        };
        let mask = branches(asset, &select(&overlay.include)?, &select(&overlay.exclude)?);
        let (own, weight) = (clips.len(), Value::Fixed(overlay.weight));
        for (mover, _) in movers.iter_mut().zip(mask.weights()).filter(|(_, share)| **share * overlay.weight > 0.0) {
            *mover = (overlay.weight == 1.0 && !overlay.adds).then_some(own);
        }
        let mask = Some(mask);
        clips.push(asset.clips[find_clip(asset, Some(&overlay.clip))?].clone());
        if overlay.repeats {
            clips[own].looping = LoopMode::Loop;
        }
        let reference = match overlay.reference.as_deref() {
            None => Reference::Clip(own, 0.0),
            Some("rest") => Reference::Rest,
            Some(name) => {
                references.push(asset.clips[find_clip(asset, Some(&Pattern::new(name)))?].clone());
                Reference::Clip(overlays.len() + references.len(), 0.0)
            }
        };
        tree = if overlay.adds {
            tree.plus(Tree::Clip(own), reference, weight, mask)
        } else {
            tree.blend(Tree::Clip(own), weight, mask)
        };
    }

    let duration = duration.unwrap_or_else(|| clips.iter().map(|clip| clip.duration).fold(0.0, f64::max));
    let goes_round = |clip: &Clip| {
        let laps = duration / clip.duration;
        clip.duration == 0.0 || clip.looping == LoopMode::Loop && (laps - laps.round()).abs() < SLACK
    };
    let looping = match clips[0].looping {
        LoopMode::Loop if !clips.iter().all(goes_round) => LoopMode::Once,
        mode => mode,
    };
    // A loop that ends with the mix shows its last frame there, not its first again: it may have travelled.
    clips.iter_mut().filter(|clip| clip.duration + SLACK >= duration).for_each(|clip| clip.looping = LoopMode::Hold);
    let (resamples, rate) = (rate.is_some(), rate.unwrap_or_else(|| default_rate(&clips)));
    clips.append(&mut references);
    let character = Character::new(asset.rig.clone(), clips, Graph::of_tree(Vec::new(), tree))?;
    let mut baked = bake(&character, &Timeline::new(duration), rate)?;
    baked.looping = looping;
    if !resamples {
        keep_keys(&mut baked, character.clips(), &movers)?;
    }
    Ok(baked)
}

/// Gives each node that one clip moves that clip's own keys, so that its jumps and its curves stay exact.
fn keep_keys(baked: &mut Clip, clips: &[Clip], movers: &[Option<usize>]) -> Result<()> {
    // A loop that goes round more than once stays baked.
    for (index, clip) in clips.iter().enumerate().filter(|(_, clip)| clip.looping != LoopMode::Loop) {
        let mut lap = clip.clone();
        edit::trim(&mut lap, 0.0, clip.duration.min(baked.duration))?;
        for node in (0..movers.len()).filter(|&node| movers[node] == Some(index)) {
            baked.tracks.remove(&node);
            baked.tracks.extend(lap.tracks.remove_entry(&node));
        }
    }
    Ok(())
}
