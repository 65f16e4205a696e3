//! Legal, unique names for whatever a source calls its nodes and clips.
//!
//! A legal name is a lower-case letter followed by `[a-z0-9_]`. That is safe at once as a bone, the end of an
//! animation's id, a Molang variable, a function of a data pack and a file on Windows.

use std::collections::{BTreeMap, BTreeSet};

use animc_core::{Clip, Diagnostic, Result, Rig, Role};

/// Bytes in a path within a pack, which consoles limit.
const MAX_PATH: usize = 80;
/// Bytes in a name, before any number that makes it unique.
const MAX_LENGTH: usize = 48;

/// `text` as a legal name. Other scripts are spelled in Latin letters; `kind` leads a name that starts with no letter.
pub fn legal(text: &str, kind: &str) -> String {
    if is_legal(text) {
        return text.to_owned();
    }
    let latin = deunicode::deunicode_with_tofu(text, " ").to_ascii_lowercase();
    let words: Vec<&str> = latin.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut name = words.join("_");
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) || is_device(&name) {
        name = format!("{kind}_{name}");
    }
    name.truncate(MAX_LENGTH);
    name.trim_end_matches('_').to_owned()
}

/// Whether [`legal`] leaves `text` as it is.
pub fn is_legal(text: &str) -> bool {
    text.len() <= MAX_LENGTH
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        && !is_device(text)
}

/// Whether a name marks a childless empty as a locator: `locator` in any case, then anything but a letter.
pub fn is_locator_name(name: &str) -> bool {
    name.split_at_checked("locator".len())
        .is_some_and(|(word, rest)| word.eq_ignore_ascii_case("locator") && !rest.starts_with(char::is_alphabetic))
}

/// Windows can have no file of these names, whatever its extension.
fn is_device(name: &str) -> bool {
    matches!(name, "con" | "prn" | "aux" | "nul")
        || matches!(name.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9'])
}

/// `stem` and `suffix` as a path that every platform takes: a long stem is cut, and ends in a hash of the whole.
pub fn short_path(stem: &str, suffix: &str) -> String {
    if stem.len() + suffix.len() <= MAX_PATH {
        return format!("{stem}{suffix}");
    }
    // With room for the number that tells two files of one name apart.
    let start = &stem[..stem.floor_char_boundary(MAX_PATH - suffix.len() - 10)];
    format!("{start}_{}{suffix}", &crate::record::fingerprint(stem.as_bytes())[..6])
}

/// The names that are taken in one scope.
#[derive(Clone, Debug, Default)]
pub struct Names {
    taken: BTreeSet<String>,
    /// The last number given to each stem, so that many equal names take no quadratic time.
    counts: BTreeMap<String, usize>,
}

impl Names {
    /// A scope in which these names, in any case, are taken.
    pub fn without<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: taken.into_iter().map(str::to_lowercase).collect(), counts: BTreeMap::new() }
    }

    /// Takes the [`legal`] form of `text`, with `_2`, `_3` and so on where that is taken.
    pub fn claim(&mut self, text: &str, kind: &str) -> String {
        let stem = legal(text, kind);
        let count = self.counts.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }

    /// Takes a name for each text. Lower ranks choose first, and within a rank those that are legal as they stand.
    /// An empty text is named by `kind` and its index.
    fn claim_ranked(&mut self, texts: &[(u8, &str)], kind: &str) -> Vec<String> {
        let mut order: Vec<usize> = (0..texts.len()).collect();
        order.sort_by_key(|&index| (texts[index].0, !is_legal(texts[index].1)));
        let stem = |index: usize| match texts[index].1 {
            "" => format!("{kind}_{index}"),
            text => legal(text, kind),
        };
        // Numbered names come last, so that a second `arm` never takes the name of an `arm_2`.
        let mut names = vec![String::new(); texts.len()];
        order.retain(|&index| {
            names[index] = stem(index);
            !self.taken.insert(names[index].clone())
        });
        for index in order {
            names[index] = self.claim(&names[index], kind);
        }
        names
    }
}

/// A legal name for each of `texts`, no two alike.
pub fn unique<'a>(texts: impl IntoIterator<Item = &'a str>, kind: &str) -> Vec<String> {
    Names::default().claim_ranked(&texts.into_iter().map(|text| (0, text)).collect::<Vec<_>>(), kind)
}

/// The name of each node as a bone or a locator, whether or not a writer keeps it. A joint wins over its mesh.
pub fn of_nodes(rig: &Rig) -> Vec<String> {
    let texts: Vec<_> = rig.nodes.iter().map(|node| (u8::from(node.role != Role::Bone), node.name.as_str())).collect();
    Names::default().claim_ranked(&texts, "bone")
}

/// The short name of each clip, which also ends its animation's id.
pub fn of_clips(clips: &[Clip]) -> Vec<String> {
    unique(clips.iter().map(|clip| clip.name.as_str()), "clip")
}

/// `namespace:id`, from which every name in a pack derives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identifier {
    namespace: String,
    id: String,
}

impl Identifier {
    /// What the user gave as `--name`, else `animc:` and the legal form of the input's `stem`.
    pub fn choose(name: Option<&str>, stem: &str) -> Result<Self> {
        let Some(name) = name else { return Ok(Self { namespace: "animc".to_owned(), id: legal(stem, "model") }) };
        let (namespace, id) = name.split_once(':').unwrap_or(("", name));
        if is_legal(namespace) && is_legal(id) {
            return Ok(Self { namespace: namespace.to_owned(), id: id.to_owned() });
        }
        let like = format!("{}:{}", legal(namespace, "demo"), legal(id, "model"));
        Err(Diagnostic::new(format!("the name {name:?} is not NAMESPACE:ID"))
            .with_cure(format!("start each part with a letter, and use only a-z, 0-9 and _, like {like}")))
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// The name that players see: `Iron Golem` for `iron_golem`.
    pub fn title(&self) -> String {
        let words = self.id.split('_').filter(|word| !word.is_empty());
        words.map(|word| word[..1].to_uppercase() + &word[1..]).collect::<Vec<_>>().join(" ")
    }

    /// `geometry.NAMESPACE.ID`.
    pub fn geometry(&self) -> String {
        format!("geometry.{}.{}", self.namespace, self.id)
    }

    /// `animation.NAMESPACE.ID.SHORT`.
    pub fn animation(&self, short: &str) -> String {
        format!("animation.{}.{}.{short}", self.namespace, self.id)
    }

    /// `controller.animation.NAMESPACE.ID.SHORT`.
    pub fn controller(&self, short: &str) -> String {
        format!("controller.{}", self.animation(short))
    }
}

impl std::fmt::Display for Identifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.namespace, self.id)
    }
}

#[cfg(test)]
mod tests {
    use animc_core::Node;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn any_text_gets_a_readable_name() {
        for (text, name) in [
            ("Arm.L", "arm_l"),
            ("mixamorig:Hips", "mixamorig_hips"),
            ("箱子", "xiang_zi"),
            ("Épée \"2\"", "epee_2"),
            ("01", "bone_01"),
            ("../..", "bone"),
            ("NUL", "bone_nul"),
            ("tail__", "tail__"),
        ] {
            assert_eq!(legal(text, "bone"), name);
        }
    }

    #[test]
    fn names_that_are_legal_already_keep_their_spelling() {
        assert_eq!(unique(["Arm", "arm", "arm", "arm_2", ""], "bone"), ["arm_4", "arm", "arm_3", "arm_2", "bone_4"]);
    }

    #[test]
    fn a_joint_wins_over_its_mesh() {
        let rig = Rig::new(vec![Node::new("head", None), Node::new("Head", None).with_role(Role::Bone)]);
        assert_eq!(of_nodes(&rig), ["head_2", "head"]);
    }

    #[test]
    fn a_wrong_identifier_is_refused_with_a_right_one() {
        assert_eq!(Identifier::choose(None, "My Boxer").unwrap().animation("jab"), "animation.animc.my_boxer.jab");
        let error = Identifier::choose(Some("../My Boxer"), "").unwrap_err();
        assert!(error.cure().unwrap().ends_with("demo:my_boxer"), "{error}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn names_are_always_legal_and_unique(texts in prop::collection::vec("[aA_.2]{0,4}|\\PC{0,8}", 0..24)) {
            let names = unique(texts.iter().map(String::as_str), "bone");
            prop_assert!(names.iter().all(|name| is_legal(name) || name.len() > MAX_LENGTH));
            prop_assert_eq!(names.iter().collect::<BTreeSet<_>>().len(), texts.len());
        }
    }
}
