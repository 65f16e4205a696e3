//! A held item: its definition, its icon, and the attachable that the game draws in the hand.

mod controller;
mod grip;
pub mod hands;
mod icon;
mod shaft;
mod surface;

use animc_core::measure::MaxError;
use animc_core::{Clip, Diagnostic, LoopMode, Result, Texture, Validated};
use animc_files::names::Identifier;
use animc_transform::mesh::bounds;
use serde_json::{Value, json};

pub use grip::hold;
use hands::Hand;

use crate::addon::Geometry;
use crate::builder::{Kind, Usage};
use crate::{Addon, Mixing, Options, Packs, Precision, Skeleton};

const BINDING: &str = "q.item_slot_to_bone_name(c.item_slot)";
/// The game ends a use after this many seconds. It is what a bow has.
const USE_SECONDS: f64 = 3600.0;

/// The clips that an item plays, by their places in its asset.
#[derive(Clone, Copy, Debug, Default)]
pub struct ItemClips {
    pub hold: Option<usize>,
    pub using: Option<usize>,
    pub swing: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Item {
    /// The attachable as its `client`, and what `minecraft:item` holds as its `behavior`.
    pub addon: Addon,
    /// `None` if it plays no clip.
    pub worst: Option<MaxError>,
    icon: Texture,
}

impl Item {
    /// `asset` has been through [`hold`].
    ///
    /// # Errors
    /// If the tolerance cannot be met.
    pub fn new(
        asset: &Validated,
        identifier: &Identifier,
        clips: ItemClips,
        options: &Options,
        precision: Precision,
    ) -> Result<Self> {
        let skeleton = Skeleton::of(asset, options, precision)?;
        let mut addon = Addon::new(identifier.clone(), &skeleton);
        addon.warnings.extend_from_slice(skeleton.warnings());
        add_glint(&mut addon);
        if let Geometry::Own(file) = &mut addon.geometry {
            file["minecraft:geometry"][0]["bones"][0]["binding"] = BINDING.into();
        }
        let surfels = surface::sample(asset);
        let [low, high] = bounds(surfels.iter().map(|surfel| surfel.point));
        let is_long = high.y - low.y > 1.4 * (high - low).with_y(0.0).max_element();
        add_poses(&mut addon, is_long);
        let worst = add_clips(&mut addon, asset, &skeleton, clips, precision)?;
        controller::add(&mut addon);
        addon.behavior = definition(identifier, clips.using.is_some());
        Ok(Self { addon, worst, icon: icon::draw(asset, &surfels, is_long) })
    }
}

/// Makes an attachable shimmer when its item is enchanted, as the game's own do.
fn add_glint(addon: &mut Addon) {
    addon.client["materials"]["enchanted"] = "entity_alphatest_glint".into();
    addon.client["textures"] = json!({"default": null, "enchanted": "textures/misc/enchanted_item_glint"});
    let Some(own) = addon.render_controllers.values_mut().next() else {
        addon.client["render_controllers"] = json!(["controller.render.item_default"]);
        return;
    };
    own["materials"][0]["*"] = "v.is_enchanted ? Material.enchanted : Material.default".into();
    own["textures"] = json!(["Texture.default", "Texture.enchanted"]);
}

/// One animation of the bound bone for each place in which the game shows an item.
fn add_poses(addon: &mut Addon, is_long: bool) {
    let in_view = |hand: Hand| format!("c.is_first_person && (c.item_slot == '{}')", hand.slot());
    let poses = [
        ("third_person", "!c.is_first_person".to_owned(), hands::third_person()),
        ("first_person", in_view(Hand::Main), hands::first_person(Hand::Main, is_long)),
        ("first_person_off_hand", in_view(Hand::Off), hands::first_person(Hand::Off, is_long)),
    ];
    let mut animate = Vec::new();
    for (short, condition, channels) in poses {
        let id = addon.identifier.animation(short);
        addon.client["animations"][short] = id.as_str().into();
        addon.animations.insert(id, json!({"loop": true, "bones": {grip::HELD: channels}}));
        animate.push(json!({short: condition}));
    }
    addon.client["scripts"]["animate"] = animate.into();
}

/// One animation for each role that has a clip, named after the role.
fn add_clips(
    addon: &mut Addon,
    asset: &Validated,
    skeleton: &Skeleton,
    given: ItemClips,
    precision: Precision,
) -> Result<Option<MaxError>> {
    let (mut roles, mut clips) = (Vec::new(), Vec::new());
    for (role, index) in [("hold", given.hold), ("use", given.using), ("swing", given.swing)] {
        let mut clip = index.map_or_else(|| Clip::new("rest"), |index| asset.clips[index].clone());
        // One that plays once keeps its last pose, to fade out from.
        let loops = role == "hold" || (role == "use" && clip.looping == LoopMode::Loop);
        clip.looping = if loops { LoopMode::Loop } else { LoopMode::Hold };
        // A geometry cannot hide a part, so an animation must.
        let hides = asset.rig.nodes.iter().any(|node| !node.visible || node.rest.scale.abs().min_element() < 1e-7);
        if index.is_some() || (role == "hold" && hides) {
            roles.push((role, index));
            clips.push(clip);
        }
    }
    let mixing = if clips.len() > 1 { Mixing::Layered } else { Mixing::Alone };
    let animated = skeleton.animate(&asset.rig, &clips, precision, mixing)?;
    let mut errors = Vec::new();
    for (((role, index), clip), done) in roles.into_iter().zip(&clips).zip(&animated) {
        addon.add_animation(role, skeleton, clip, &done.keys);
        errors.extend(index.map(|clip| MaxError { clip, ..done.worst }));
    }
    Ok(errors.into_iter().reduce(MaxError::max))
}

fn name_key(identifier: &Identifier) -> String {
    format!("item.{identifier}.name")
}

fn definition(identifier: &Identifier, is_usable: bool) -> Value {
    let mut item = json!({
        "description": {"identifier": identifier.to_string(), "menu_category": {"category": "equipment"}},
        "components": {
            "minecraft:icon": identifier.to_string(),
            "minecraft:display_name": {"value": name_key(identifier)},
            "minecraft:max_stack_size": 1,
            "minecraft:hand_equipped": true,
            "minecraft:allow_off_hand": true,
        },
    });
    if is_usable {
        item["components"]["minecraft:use_modifiers"] = json!({"use_duration": USE_SECONDS, "movement_modifier": 1.0});
    }
    item
}

impl Packs {
    /// Adds an item with all that it needs. One of the game's own items gets only the attachable.
    ///
    /// # Errors
    /// If a file there cannot be read, or is not what its place says.
    pub fn add_item(&mut self, Item { mut addon, icon, .. }: Item) -> Result<()> {
        let identifier = addon.identifier.clone();
        self.add_manifests(&identifier, Usage::Give, &icon)?;
        let pack = &mut self.resources;
        pack.warnings.append(&mut addon.warnings);
        let home = pack.file_name(Kind::Animation, identifier.id());
        pack.add_definitions(Kind::Animation, &home, std::mem::take(&mut addon.animations))?;
        crate::packs::add_look(pack, &mut addon, Vec::new())?;
        let attachable = Kind::Attachable.file(json!({"description": addon.client}));
        pack.add_file(Kind::Attachable, &pack.file_name(Kind::Attachable, identifier.id()), attachable)?;
        if identifier.namespace() == "minecraft" {
            let message = format!("{identifier} is in the game's own namespace, so only its look in the hand changes");
            pack.warnings.push(Diagnostic::new(message).with_cure("give a new item a namespace of your own"));
            return Ok(());
        }
        pack.add_icon(&identifier, &icon)?;
        pack.add_text(&name_key(&identifier), &identifier.title())?;
        let home = self.behavior.file_name(Kind::Item, identifier.id());
        self.behavior.add_file(Kind::Item, &home, Kind::Item.file(addon.behavior))
    }
}
