//! Reads a project of Blockbench 3 to 5.

mod animations;
mod cubes;
mod dialect;
mod fields;
mod ik;
mod keys;
mod look;
mod meshes;
mod molang;
pub(crate) mod outliner;
mod segments;
mod textures;
mod typos;

use animc_bedrock::Skeleton;
use animc_bedrock::player::Inputs;
use animc_core::measure::DEFAULT_SHELL;
use animc_core::{Diagnostic, Model, Result, Rig};
use animc_files::json::{Json, Problem};
use animc_files::{note_listing, text, warning_listing};
use animc_transform::mesh::Scene;

pub use animations::Animation;
use animations::{Binder, Timelines};
use dialect::Dialect;
use fields::Fields;
pub use ik::IkChains;
use look::Look;
use molang::Placeholders;
use outliner::Outliner;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Whether to load the cubes, meshes and textures.
    pub model: bool,
    /// Whether the caller has one image for all faces, so that the project's own are not needed.
    pub one_texture: bool,
    /// Whether the groups that the writer adds to turn cubes stay joints, and are not folded into their cubes.
    pub keep_rotated_groups: bool,
    /// Values for Molang, which take the place of the project's placeholders.
    pub inputs: Inputs,
}

#[derive(Clone, Debug)]
pub struct Project {
    /// The groups, armatures, bones, locators and null objects.
    pub skeleton: Skeleton,
    /// A node for each joint.
    pub rig: Rig,
    /// For each joint, how far from it lies anything that it carries, in px.
    pub reaches: Vec<f64>,
    pub animations: Vec<Animation>,
    pub ik: IkChains,
    /// The cubes, where there are no meshes.
    pub model: Option<Model>,
    /// The meshes, and the cubes that stand beside them.
    pub meshes: Scene,
    pub warnings: Vec<Diagnostic>,
}

impl Project {
    /// # Errors
    /// The first fault, with its line and column.
    pub fn parse(bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        let text = text::decode(bytes)?;
        let locate = |problem: Problem| problem.to_diagnostic(&text);
        let json = Json::parse(&text).map_err(locate)?;
        let (mut project, look) = Self::read(&json, &text, options).map_err(locate)?;
        if options.model {
            (project.model, project.meshes) = look.build(options.one_texture, &mut project.warnings)?;
        }
        Ok(project)
    }

    fn read<'a>(json: &'a Json, text: &str, options: &ReadOptions) -> fields::Result<(Self, Look<'a>)> {
        let root = Fields::of(json)?;
        let mut warnings = Vec::new();
        let dialect = Dialect::of(root, &mut warnings)?;
        let timelines = Timelines::read(root)?;
        let animated = timelines.animated();
        let must_stay = |id: &str| options.keep_rotated_groups || animated.contains(id);
        let outliner = Outliner::read(root, dialect, &must_stay)?;
        if outliner.joints.is_empty() {
            let help = "add groups or cubes in Blockbench; for a skin, first use File > Convert Project";
            return Err(Problem::new("structure", json.span, "the project holds no model", help));
        }
        let skeleton = Skeleton::from_joints(outliner.joints.clone());
        let mut rig = skeleton.to_rig();
        for (node, member) in rig.nodes.iter_mut().zip(&outliner.members) {
            node.role = member.role;
        }

        let look = Look::read(root, dialect, &outliner, &rig.rest_world())?;
        let mut reaches = vec![DEFAULT_SHELL.px(); rig.nodes.len()];
        for (joint, reach) in look.reaches() {
            reaches[joint] = reaches[joint].max(reach);
        }
        if options.model {
            warnings.extend(left_out(&outliner));
        }

        let placeholders = Placeholders::read(root, &options.inputs)?;
        let animations =
            Binder::new(&outliner, &skeleton, dialect, placeholders).bind_all(&timelines, text, &mut warnings)?;
        if root.get("animation_controllers").is_some_and(|controllers| !controllers.items().is_empty()) {
            let note = Diagnostic::new("the project's animation controllers are left out");
            warnings
                .push(note.with_summary("controllers left out").with_cure("animc.toml describes states and layers"));
        }
        let ik = IkChains::read(&outliner, &skeleton)?;
        let goals = ik.goals().filter(|_| !animations.is_empty()).map(|goal| rig.label(goal));
        let solved = warning_listing(goals, "solvers differ, so the IK of these may bend otherwise than in Blockbench");
        let help = "for Blockbench's own result, use its Bake Inverse Kinematics and delete the null objects";
        warnings.extend(solved.map(|warning| warning.with_cure(help)));

        let reaches = skeleton.with_children(reaches);
        Ok((Self { skeleton, rig, reaches, animations, ik, model: None, meshes: Scene::default(), warnings }, look))
    }
}

fn left_out(outliner: &Outliner<'_>) -> impl Iterator<Item = Diagnostic> {
    let hidden = note_listing(
        outliner.hidden.iter().cloned(),
        "hidden elements are left out, in",
        ["group", "with hidden parts left out"],
    );
    let hidden = hidden.map(|warning| warning.with_cure("show them in Blockbench to keep them"));
    let hitboxes = note_listing(
        outliner.hitboxes.iter().cloned(),
        "the plugins do not draw a hitbox, so its cubes are left out, in",
        ["group", "with a hitbox left out"],
    );
    let hitboxes = hitboxes.map(|note| note.with_cure("to keep them, call neither them nor their group \"hitbox\""));
    let unknown = warning_listing(outliner.unknown_types.iter().cloned(), "elements of these types are left out");
    let unknown = unknown.map(|warning| warning.with_cure("convert them to cubes or meshes in Blockbench"));
    [hidden, hitboxes, unknown].into_iter().flatten()
}
