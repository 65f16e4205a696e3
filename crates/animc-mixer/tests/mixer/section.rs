use animc_core::glam::DAffine3;
use animc_mixer::{Body, Condition, Graph, Parameter, Transition, Tree, Value};

use crate::fighter::*;

fn read(bytes: &[u8]) -> animc_core::Result<Graph> {
    Graph::from_section(bytes, rig().nodes.len(), clips().len())
}

#[test]
fn a_graph_comes_back_as_it_was() {
    let mut graph = graph();
    graph.layers[0].states[1].tree = Tree::Clip(FALL).blend(Tree::Below, Value::Parameter(PAIN), None);
    assert_eq!(read(&graph.to_section().unwrap()).unwrap(), graph);
}

/// The example in `docs/internals/graph-section.md`.
#[test]
fn the_bytes_of_version_1_stay() {
    let mut graph = Graph::of_tree(vec![Parameter::new("x", 0.0, 1.0)], Tree::Clip(2));
    graph.layers[0].transitions.push(Transition::new(vec![0], 0, Condition::Not(Box::new(Condition::End)), 0.0));
    let (zero, one) = (&[0; 8][..], &[0, 0, 0, 0, 0, 0, 0xF0, 0x3F][..]);
    let parameters = [b"\x01\x01x", zero, one, zero, b"\0"].concat();
    let layers = [b"\x01\x04base\0", one, b"\0\x01\x07default\x01\x01\x02\x01\x01\0\0", zero, b"\x02\x02\0"].concat();
    assert_eq!(graph.to_section().unwrap(), [&[1], &parameters[..], &layers[..], &[0]].concat());
}

#[test]
fn every_truncation_and_an_extra_byte_are_refused() {
    let bytes = graph().to_section().unwrap();
    assert!((0..bytes.len()).all(|length| read(&bytes[..length]).is_err()));
    assert!(read(&[&bytes[..], &[0]].concat()).is_err());
    assert!(read(&[&[2], &bytes[1..]].concat()).unwrap_err().message().contains("version 2"));
}

#[test]
fn any_changed_byte_is_refused_or_plays() {
    let (good, mut refused) = (graph().to_section().unwrap(), 0);
    for (place, byte) in (0..good.len()).flat_map(|place| [0, 1, 3, 0x7F, 0xFB, 0xFD, 0xFF].map(|byte| (place, byte))) {
        let mut bytes = good.clone();
        bytes[place] = byte;
        let Ok(graph) = read(&bytes) else {
            refused += 1;
            continue;
        };
        let (count, mut body) = (graph.parameters.len(), Body::default());
        let mut player = player_of(graph);
        for tick in 0..4 {
            (0..count).for_each(|parameter| player.set(parameter, f64::from((tick + parameter as u32) % 2)));
            step(&mut player, 0.07);
            player.place(&DAffine3::IDENTITY, &mut body);
            assert!(body.contacts(&body).all(|contact| (0.0..=1.0).contains(&contact.fraction)));
        }
    }
    assert!(refused > good.len());
}

#[test]
fn nesting_is_bounded_and_the_deepest_tree_plays() {
    let nested = |levels| (1..levels).fold(Tree::Clip(0), |tree, _| Tree::Below.blend(tree, Value::Fixed(0.5), None));
    assert_eq!(player_of(Graph::of_tree(Vec::new(), nested(16))).scalar(0, "none"), 0.0);
    let bytes = Graph::of_tree(Vec::new(), nested(17)).to_section().unwrap();
    assert!(read(&bytes).unwrap_err().message().contains("nesting"));
}
