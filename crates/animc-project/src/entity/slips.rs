//! Warnings about layers that play, but hardly as they were meant to.

use animc_core::{Clip, Diagnostic, LoopMode};
use animc_mixer::{Condition, Layer};

use crate::config::{self, Source};

pub(super) fn of_layer(layer: &Layer, written: &config::Layer, clips: &[Clip], source: &Source) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (state, (is_reached, (name, tree))) in reached(layer).into_iter().zip(written.states.iter()).enumerate() {
        if !is_reached {
            let message = format!("no transition leads to the state {name:?} of the layer {:?}", layer.name);
            warnings.push(source.fault(name, message, format!("add one with to = {name:?}")));
        }
        // glTF cannot say that a clip loops, so a walk from there stops after one stride.
        if !layer.transitions.iter().any(|way| way.leaves(state) && reads_end(&way.when)) {
            layer.states[state].tree.walk(&mut |node| {
                let played = || node.clips().map(|clip| &clips[clip]).filter(|clip| clip.duration > 0.0);
                let stops = played().all(|clip| clip.looping == LoopMode::Once);
                warnings.extend(played().next().filter(|_| stops).map(|clip| {
                    let message = format!("{:?} plays once, and the state {name:?} then stands still", clip.name);
                    let help = "under [entity.NAME.clips] give it loop = true or loop = \"hold\", or leave on \"end\"";
                    source.fault(tree, message, help)
                }));
            });
        }
    }
    warnings
}

/// For each state, whether a chain of transitions leads to it from the first.
fn reached(layer: &Layer) -> Vec<bool> {
    let (mut reached, mut open) = (vec![false; layer.states.len()], vec![0]);
    while let Some(state) = open.pop() {
        if !std::mem::replace(&mut reached[state], true) {
            open.extend(layer.transitions.iter().filter(|way| way.leaves(state)).map(|way| way.to));
        }
    }
    reached
}

fn reads_end(condition: &Condition) -> bool {
    *condition == Condition::End || condition.parts().iter().any(reads_end)
}
