//! A rig that is not Bedrock geometry, as the bones that `convert --to bedrock` gives it.

use animc_addon::{Addon, Mixing, Options, Packs, Precision, Skeleton};
use animc_core::{Diagnostic, Result, Validated};
use animc_files::names::{self, Identifier};
use animc_files::unknown_name;

pub struct Bones<'a> {
    asset: &'a Validated,
    /// The options that give these bones.
    pub options: Options,
    precision: Precision,
    skeleton: Skeleton,
    /// The name of each node on Bedrock.
    names: Vec<String>,
    /// The nodes that are bones only because they were asked for.
    kept: Vec<String>,
}

impl<'a> Bones<'a> {
    pub fn new(asset: &'a Validated, options: Options, precision: Precision) -> Result<Self> {
        let skeleton = Skeleton::of(asset, &options, precision)?;
        Ok(Self { asset, options, precision, skeleton, names: names::of_nodes(&asset.rig), kept: Vec::new() })
    }

    pub fn skeleton(&self) -> &animc_bedrock::Skeleton {
        self.skeleton.joints()
    }

    /// The node with this name in the source or on Bedrock. Of a joint and its mesh, that is the joint.
    pub fn node(&self, name: &str) -> Option<usize> {
        let nodes = || 0..self.names.len();
        let source = |node: usize| &self.asset.rig.nodes[node].name;
        (nodes().filter(|&node| source(node) == name).min_by_key(|&node| self.names[node].len()))
            .or_else(|| nodes().find(|&node| self.names[node].eq_ignore_ascii_case(name)))
            .or_else(|| nodes().find(|&node| source(node).to_lowercase() == name.to_lowercase()))
    }

    pub fn locator(&self, name: &str) -> Option<&str> {
        self.skeleton.locator_of(self.node(name)?)
    }

    /// The Bedrock name of a node, which gets a bone of its own if it has none, as do that many of its `parents`.
    pub fn require(&mut self, name: &str, parents: usize) -> Result<String> {
        let Some(node) = self.node(name) else {
            let joint = self.skeleton().find(name).map(|joint| self.skeleton().joints()[joint].name.clone());
            return joint
                .ok_or_else(|| unknown_name("bone", name, self.asset.rig.nodes.iter().map(|node| &*node.name)));
        };
        let is_folded =
            |&node: &usize| self.options.rig.is_none() && self.skeleton.bone_of(node) != Some(&self.names[node]);
        let folded = self.asset.rig.lineage(node).take(1 + parents).filter(is_folded);
        let folded: Vec<String> = folded.map(|node| self.names[node].clone()).collect();
        if !folded.is_empty() {
            self.options.keep.extend(folded.iter().cloned());
            self.kept.extend(folded);
            self.skeleton = Skeleton::of(self.asset, &self.options, self.precision)?;
        }
        self.skeleton.bone_of(node).map(str::to_owned).ok_or_else(|| {
            Diagnostic::new(format!("the node {name:?} pairs with no bone of the rig")).with_cure("pair it with --map")
        })
    }

    pub fn keep_warning(&self) -> Option<Diagnostic> {
        let flags: Vec<_> = self.kept.iter().map(|name| format!("--keep {name}")).collect();
        let warning = Diagnostic::new(format!("a Bedrock pack of this input has no bone for {}", self.kept.join(", ")));
        (!flags.is_empty()).then(|| warning.with_cure(format!("convert it with {}", flags.join(" "))))
    }

    /// The clip with this name in the source or on Bedrock, and its short name there.
    pub fn clip(&self, name: &str) -> Result<(usize, String)> {
        let (clips, mut shorts) = (&self.asset.clips, names::of_clips(&self.asset.clips));
        let found = clips.iter().position(|clip| clip.name == name);
        match found.or_else(|| shorts.iter().position(|short| short.eq_ignore_ascii_case(name))) {
            Some(clip) => Ok((clip, shorts.swap_remove(clip))),
            None => Err(unknown_name("clip", name, clips.iter().map(|clip| &*clip.name))),
        }
    }

    /// The add-on with no animation but those `played`.
    pub fn packs(&self, identifier: Identifier, played: &[(usize, String)]) -> Result<Packs> {
        let mut addon = Addon::new(identifier, &self.skeleton);
        for (clip, short) in played {
            let clips = &self.asset.clips[*clip..=*clip];
            for animated in self.skeleton.animate(&self.asset.rig, clips, self.precision, Mixing::Alone)? {
                addon.add_animation(short, &self.skeleton, &clips[0], &animated.keys);
            }
        }
        Packs::of(addon)
    }
}
