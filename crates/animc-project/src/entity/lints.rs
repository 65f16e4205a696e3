//! Lints: warnings about layers that are valid but probably wrong.

use animc_core::{Clip, Diagnostic, LoopMode};
use animc_mixer::{Condition, Layer};

use crate::config::{self, Source};

pub(super) fn of_layer(layer: &Layer, written: &config::Layer, clips: &[Clip], source: &Source) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (state, (is_reachable, (name, tree))) in reachable(layer).into_iter().zip(written.states.iter()).enumerate() {
        if !is_reachable {
            let message = format!("no transition leads to the state {name:?} of the layer {:?}", layer.name);
            warnings.push(source.fault(name, message, format!("add one with to = {name:?}")));
        }
        // glTF cannot say that a clip loops, so a walk from there stops after one stride.
        if !layer.transitions.iter().any(|transition| transition.leaves(state) && reads_end(&transition.when)) {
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
fn reachable(layer: &Layer) -> Vec<bool> {
    let (mut reachable, mut open) = (vec![false; layer.states.len()], vec![0]);
    while let Some(state) = open.pop() {
        if !std::mem::replace(&mut reachable[state], true) {
            open.extend(
                layer.transitions.iter().filter(|transition| transition.leaves(state)).map(|transition| transition.to),
            );
        }
    }
    reachable
}

fn reads_end(condition: &Condition) -> bool {
    *condition == Condition::End || condition.parts().iter().any(reads_end)
}
