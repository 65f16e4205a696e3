//! What a bone's name says about it, in the spellings of Mixamo, CMU, Rigify, Unreal, VRM, 3ds Max, KayKit and
//! Minecraft. A label is evidence, never proof: `Leg` is the shin in Mixamo and the whole leg in Minecraft.

use std::collections::BTreeMap;

use animc_core::Rig;

pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Anatomy {
    #[default]
    Unknown,
    Trunk,
    Neck,
    Head,
    /// The clavicle, or the upper arm where joints have the names.
    Shoulder,
    /// The upper arm, or all of the arm.
    Arm,
    Forearm,
    Hand,
    /// From 0, the thumb, to 4.
    Finger(u8),
    /// What a hand holds.
    Grip,
    Thigh,
    /// Any part of a leg.
    Leg,
    Shin,
    Foot,
    Toe,
    /// No part of a humanoid's frame: hair, a wing, a twist bone, a quadruped's leg.
    Other,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Label {
    pub anatomy: Anatomy,
    pub side: Option<usize>,
    /// Whether it is named as a bone that only steers others.
    pub is_control: bool,
    /// The name's words, without its side.
    words: Vec<String>,
}

/// The first row with a word of the name counts.
const WORDS: [(Anatomy, &str); 20] = [
    (Anatomy::Other, "twist roll hair ponytail pigtail braid skirt cape cloak wing tail ear bust breast sleeve pants"),
    (Anatomy::Other, "front back hind rear armor armour eye jaw hat nub site top bag saddle horn bristle fin"),
    (Anatomy::Grip, "item slot handslot weapon prop sword grip socket held gun"),
    (Anatomy::Finger(0), "thumb lthumb rthumb"),
    (Anatomy::Finger(1), "index"),
    (Anatomy::Finger(2), "middle mid"),
    (Anatomy::Finger(3), "ring"),
    (Anatomy::Finger(4), "pinky pinkie little"),
    (Anatomy::Other, "finger fingers palm"),
    (Anatomy::Toe, "toe toes toebase ball ltoes rtoes"),
    (Anatomy::Foot, "foot ankle lfoot rfoot"),
    (Anatomy::Hand, "hand wrist glove fist lhand rhand lwrist rwrist"),
    (Anatomy::Forearm, "forearm lowerarm lowarm armlower armbend elbow lradius rradius"),
    (Anatomy::Shin, "shin calf lowerleg lowleg leglower legbend knee ltibia rtibia"),
    (Anatomy::Thigh, "thigh upperleg upleg legupper lfemur rfemur"),
    (Anatomy::Arm, "arm upperarm uparm shldr lhumerus rhumerus"),
    (Anatomy::Leg, "leg"),
    (Anatomy::Shoulder, "shoulder clavicle collar"),
    (Anatomy::Neck, "neck"),
    (Anatomy::Head, "head"),
];
const TRUNK: &str = "hips pelvis spine chest torso body waist abdomen lowerback upperback";
const CONTROL: &str = "ik fk pole ctrl control target mch org vis tweak";

impl Label {
    pub fn of(name: &str) -> Self {
        let mut label = Self::default();
        for word in split_words(name.rsplit(':').next().unwrap_or(name)) {
            let side = ["left", "right"].iter().position(|side| word == side[..1] || word.starts_with(side));
            label.side = side.or(label.side);
            let rest = side.map_or(&word[..], |side| word.get(4 + side..).unwrap_or_default());
            label.words.extend((!rest.is_empty()).then(|| rest.to_owned()));
        }
        label.is_control = label.has_any(CONTROL);
        label.anatomy = match WORDS.iter().find(|(_, words)| label.has_any(words)) {
            _ if label.has_any("lowerback upperback") => Anatomy::Trunk,
            Some(&(anatomy, _)) => anatomy,
            None if label.has_any(TRUNK) => Anatomy::Trunk,
            None => Anatomy::Unknown,
        };
        label
    }

    /// Whether one word of the name, or two in a row, is among these.
    pub fn has_any(&self, list: &str) -> bool {
        list.split(' ').any(|wanted| {
            let is_joined = |pair: &[String]| wanted.strip_prefix(&pair[0][..]) == Some(&pair[1][..]);
            self.words.iter().any(|word| word == wanted) || self.words.windows(2).any(is_joined)
        })
    }
}

/// Lower-case words, split at separators, at digits and where the case changes: `LHipJoint2` is `l hip joint 2`.
fn split_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let before = letters[index.saturating_sub(1)];
        let opens_word = before.is_lowercase() || letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && opens_word || letter.is_numeric() != before.is_numeric() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase());
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The label of each node. If most left and right namesakes sit at different depths, the names were shuffled, and
/// say nothing.
pub(super) fn labels(rig: &Rig, depths: &[usize]) -> Vec<Label> {
    let labels: Vec<Label> = rig.nodes.iter().map(|node| Label::of(&node.name)).collect();
    let mut namesakes: BTreeMap<&[String], [Option<usize>; 2]> = BTreeMap::new();
    for (label, &depth) in labels.iter().zip(depths) {
        if let Some(side) = label.side {
            namesakes.entry(&label.words).or_default()[side].get_or_insert(depth);
        }
    }
    let twins: Vec<bool> = namesakes.values().filter_map(|&[left, right]| Some(left? == right?)).collect();
    let level = twins.iter().filter(|&&is_level| is_level).count();
    if level * 10 < twins.len() * 7 { vec![Label::default(); labels.len()] } else { labels }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_spellings_are_understood() {
        let names = [
            ("mixamorig:LeftForeArm", Anatomy::Forearm, Some(LEFT)),
            ("RightUpLeg", Anatomy::Thigh, Some(RIGHT)),
            ("LeftLeg", Anatomy::Leg, Some(LEFT)),
            ("DEF-upper_arm.L.001", Anatomy::Arm, Some(LEFT)),
            ("upperarm_twist_01_r", Anatomy::Other, Some(RIGHT)),
            ("J_Bip_L_LowerLeg", Anatomy::Shin, Some(LEFT)),
            ("Bip01 R Calf", Anatomy::Shin, Some(RIGHT)),
            ("LeftHandIndex1", Anatomy::Finger(1), Some(LEFT)),
            ("handslot.r", Anatomy::Grip, Some(RIGHT)),
            ("rightarm", Anatomy::Arm, Some(RIGHT)),
            ("FootL", Anatomy::Foot, Some(LEFT)),
            ("LowerBack", Anatomy::Trunk, None),
            ("BackUpperLeg.L", Anatomy::Other, Some(LEFT)),
            ("Armature", Anatomy::Unknown, None),
            ("Bone.017", Anatomy::Unknown, None),
        ];
        for (name, anatomy, side) in names {
            let label = Label::of(name);
            assert_eq!((label.anatomy, label.side), (anatomy, side), "{name}");
        }
    }
}
