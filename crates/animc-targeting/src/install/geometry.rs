//! What a line needs of the geometry: a bone, and visible bounds that hold it wherever it goes.

use animc_addon::Kind;
use animc_bedrock::files::{Definitions, Entity, Geometry};
use animc_bedrock::pack::Found;
use animc_core::{Diagnostic, PIXELS_PER_METRE, Result};
use animc_files::json::{Json, number, print};
use animc_files::names::{self, legal};
use animc_molang::{Host, Memory, Program};
use glam::{DVec3, Vec3Swizzles};
use serde_json::{Value, json};

use super::client::path;
use super::draft::Draft;
use crate::compile::choices;
use crate::formula::Point;
use crate::line;
use crate::request::{Goal, Request};
use crate::script::dotted;
use crate::subject::Subject;
use crate::texel::opaque_uv;

/// In blocks, how far from the entity a line stays in view, where its points do not tell.
const REACH: f64 = 64.0;

/// What one geometry lacks.
#[derive(Default)]
pub(super) struct Needs {
    pub bone: Option<Value>,
    /// The width and the height.
    pub bounds: Option<[f64; 2]>,
}

impl Needs {
    /// Gives a geometry in memory the bone.
    pub fn add_bone(&self, geometry: &mut Geometry) -> Result<()> {
        let file = json!({ "minecraft:geometry": [{ "description": { "identifier": "" }, "bones": Vec::from_iter(&self.bone) }] });
        geometry
            .bones
            .extend(Definitions::parse(print(&file).as_bytes())?.geometries.into_iter().flat_map(|it| it.bones));
        Ok(())
    }
}

/// Each geometry that the line of `request` is drawn with, and what it lacks. For any other goal there is none.
pub(super) fn needs<'a>(
    subject: &Subject<'a>,
    request: &Request,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<(Found<'a, Geometry>, Needs)>> {
    let Goal::Line { thickness, .. } = request.goal else { return Ok(Vec::new()) };
    let (library, name, choices) = (subject.library, &request.bone, choices(subject));
    // Each geometry, and whether it is drawn in the subject's place, and not beside it as a hat is.
    let mut geometries = vec![(subject.definition, subject.geometry.clone(), true)];
    for (index, choice) in choices.iter().enumerate() {
        let is_alternative = index == 0 || (choices[0].is_conditional() && choice.is_conditional());
        for found in choice.geometries().into_iter().filter_map(|id| library.geometry(id, subject.entity?.source)) {
            if geometries.iter().all(|known| !std::ptr::eq(known.0.item, found.item)) {
                geometries.push((found, library.skeleton(found)?.0, is_alternative));
            }
        }
    }
    let has_bone =
        |geometry: &Geometry| geometry.bones.iter().any(|bone| bone.name.to_lowercase() == name.to_lowercase());
    let is_new = !geometries.iter().any(|(_, geometry, _)| has_bone(geometry));
    if is_new && !names::is_legal(&name.to_ascii_lowercase()) {
        let refusal = Diagnostic::new(format!("there is no bone {name:?}, and a new one cannot have that name"));
        return Err(refusal.with_cure(format!("call it {}", legal(name, "bone"))));
    } else if is_new {
        let warning = Diagnostic::new(format!("there was no bone {name:?}, so the line is a new one"));
        let nearest = animc_molang::did_you_mean(name, subject.geometry.bones.iter().map(|bone| bone.name.as_str()));
        warnings.push(
            nearest.map(|known| format!("did you mean {known:?}?")).into_iter().fold(warning, Diagnostic::with_cure),
        );
    }
    let mut all = Vec::new();
    for (found, geometry, is_alternative) in geometries {
        let mut needs = Needs::default();
        if is_new && is_alternative {
            let size = if found.is_legacy() { line::box_uv_size(thickness) } else { [1, 1] };
            let uv = subject.entity.map(|entity| opaque_uv(library, entity, &geometry, size));
            let uv = uv.unwrap_or_else(|| Err(Diagnostic::new("no entity names a texture"))).unwrap_or_else(|why| {
                let warning = Diagnostic::new(format!(
                    "{}, so the line takes the first texel, which may be clear",
                    why.message()
                ));
                warnings.push(warning.with_cure("set the uv of its cube, or give the texture's pack with --base"));
                [0, 0]
            });
            needs.bone = Some(line::new_bone(name, thickness, uv, found.is_legacy()));
        } else if !has_bone(&geometry) {
            continue;
        }
        needs.bounds = bounds(subject, &geometry, request);
        all.push((found, needs));
    }
    warnings.dedup();
    Ok(all)
}

/// A point's offset from the entity in blocks, if that is always the same.
fn fixed_offset(point: &Point) -> Option<DVec3> {
    struct At(DVec3, bool);
    impl Host for At {
        fn query(&mut self, name: &str, arguments: &[animc_molang::Value]) -> Option<animc_molang::Value> {
            self.1 &= name == "position";
            Some((self.0[(arguments.first()?.number() as usize).min(2)] as f32).into())
        }
    }
    let Point::Coordinates(formulas) = point else { return None };
    let offset_at = |position: DVec3| {
        let mut offset = -position;
        for (axis, formula) in formulas.iter().enumerate() {
            let (text, mut host) = (formula.to_string(), At(position, true));
            let value = text.parse::<Program>().ok()?.number(&mut Memory::default(), &mut host, 0.0).ok()?;
            offset[axis] +=
                f64::from(Some(value).filter(|_| host.1 && !text.contains("v.") && !text.contains("random"))?);
        }
        Some(offset)
    };
    let (first, second) = (offset_at(DVec3::ZERO)?, offset_at(DVec3::new(101.0, -53.0, 307.0))?);
    first.abs_diff_eq(second, 1e-2).then_some(first)
}

/// The width and the height that hold the line at any yaw, unless the geometry's own do.
fn bounds(subject: &Subject, geometry: &Geometry, request: &Request) -> Option<[f64; 2]> {
    let points = request.goal.points();
    let length = points[0].1.constant().zip(points[1].1.constant()).map_or(0.0, |(to, from)| to.distance(from));
    // Whether the game scales the bounds with the entity is not documented, so they hold either way.
    let scales = request.entity_scale.clone().or_else(|| subject.entity_scale().ok());
    let shrink = scales
        .iter()
        .flatten()
        .filter_map(|scale| scale.constant())
        .fold(1.0, |least, it| it.abs().clamp(1e-3, 1.0).min(least));
    let old = geometry.visible_bounds;
    let mut offsets = Vec::new();
    let mut all_round = |radius: f64| offsets.extend([1.0, -1.0].map(|sign| DVec3::new(radius, sign * radius, 0.0)));
    if old.is_none() {
        let cubes = geometry.bones.iter().flat_map(|bone| &bone.cubes);
        all_round(cubes.map(|cube| cube.origin.length() + cube.size.length()).fold(0.0, f64::max) / PIXELS_PER_METRE);
    }
    let known: Vec<DVec3> = points.iter().filter_map(|(_, point)| fixed_offset(point)).collect();
    if known.len() < points.len() {
        all_round(REACH.max(length) / shrink);
    }
    offsets.extend(known.iter().flat_map(|&offset| [offset, offset / shrink]));
    let middle = old.map_or(DVec3::ZERO, |old| old.offset);
    let present = old.map_or([0.0; 2], |old| [old.width, old.height]);
    let mut size = present;
    for offset in offsets {
        let needed = [offset.xz().length() + middle.xz().length(), (offset.y - middle.y).abs()].map(|half| 2.0 * half);
        for side in (0..2).filter(|&side| needed[side] > present[side]) {
            size[side] = size[side].max((needed[side] + 1.0).ceil());
        }
    }
    (size != present).then_some(size)
}

/// The keys that lead to a geometry in its file.
fn keys_of(geometry: Found<Geometry>) -> Vec<String> {
    if geometry.is_legacy() {
        let parent = geometry.inherits.as_ref().map(|parent| format!(":{}", parent.as_str())).unwrap_or_default();
        return vec![format!("{}{parent}", geometry.identifier.as_str())];
    }
    let list =
        geometry.source.json.as_ref().ok().and_then(|root| root.get("minecraft:geometry")).map_or(&[][..], Json::items);
    let index = list.iter().position(|item| item.span == geometry.span).unwrap_or_default();
    vec!["minecraft:geometry".to_owned(), index.to_string()]
}

/// Whether a change to a geometry would show on something else than the entity.
fn is_shared(draft: &Draft, entity: Found<Entity>, geometry: Found<Geometry>) -> bool {
    let is_it = |id: &str| id.eq_ignore_ascii_case(&geometry.identifier);
    let mut others =
        draft.library.all_with_bases(|file| file.entity.as_slice()).filter(|it| it.source.index != entity.source.index);
    let mut heirs = draft.library.all_with_bases(|file| &file.geometries).filter_map(|it| it.item.inherits.as_ref());
    draft.library.is_base(geometry.source)
        || others.any(|other| other.geometries.iter().any(|entry| is_it(&entry.target)))
        || heirs.any(|parent| is_it(parent))
}

/// Gives a geometry what it lacks. One that is shared stays as it is, and the entity gets a copy.
pub(super) fn install(
    draft: &mut Draft,
    entity: Found<Entity>,
    geometry: Found<Geometry>,
    needs: &Needs,
) -> Result<()> {
    if needs.bone.is_none() && needs.bounds.is_none() {
        return Ok(());
    }
    let change = |editor: &mut animc_files::json::Editor, keys: &[String]| {
        let at =
            |more: &[&'static str]| keys.iter().map(String::as_str).chain(more.iter().copied()).collect::<Vec<_>>();
        for (key, size) in
            ["visible_bounds_width", "visible_bounds_height"].into_iter().zip(needs.bounds.into_iter().flatten())
        {
            editor.set(&if geometry.is_legacy() { at(&[key]) } else { at(&["description", key]) }, &number(size, 4))?;
        }
        needs.bone.iter().try_for_each(|bone| editor.push(&at(&["bones"]), bone))
    };
    let keys = keys_of(geometry);
    if !is_shared(draft, entity, geometry) {
        return draft.edit(geometry.source, |editor| change(editor, &keys));
    }
    let stem = legal(geometry.identifier.trim_start_matches("geometry."), "geometry");
    let taken = |id: &String| draft.library.geometry(id, entity.source).is_some();
    let numbered = |number: usize| if number == 1 { stem.clone() } else { format!("{stem}_{number}") };
    let id = (1..)
        .map(|number| format!("geometry.{}.animc_{}", dotted(&entity.identifier), numbered(number)))
        .find(|id| !taken(id))
        .unwrap_or_default();
    let root = geometry.source.json.as_ref().map_err(Clone::clone)?;
    let mut body =
        root.at(&keys.iter().map(String::as_str).collect::<Vec<_>>()).map(Json::to_value).unwrap_or_default();
    let mut file = json!({ "format_version": root.get("format_version").map_or(json!("1.8.0"), Json::to_value) });
    let copy_keys = if geometry.is_legacy() {
        let key = format!("{id}{}", &keys[0][geometry.identifier.len()..]);
        file[&key] = body;
        vec![key]
    } else {
        body["description"]["identifier"] = json!(id);
        file[&keys[0]] = json!([body]);
        vec![keys[0].clone(), "0".to_owned()]
    };
    let name = draft.packs[entity.source.root].file_name(Kind::Geometry, &id["geometry.".len()..].replace('.', "_"));
    let folder = &mut draft.pack(entity.source.root, &name)?.folder;
    if folder.contains(&name) {
        let refusal = Diagnostic::new(format!("this file is in the way of a copy of {}", geometry.identifier));
        return Err(refusal.with_cure("rename it").in_file(folder.path_of(&name)));
    }
    folder.put_json(&name, &file);
    folder.edit_json(&name, |editor| change(editor, &copy_keys))?;
    let message = format!(
        "{} is shared, so it stays as it is, and {} now draws a copy, {id}",
        geometry.identifier, entity.identifier
    );
    draft.warnings.push(Diagnostic::new(message).with_cure(format!("make later changes to its model in {name}")));
    let mut entries = entity.geometries.iter().filter(|entry| entry.target.eq_ignore_ascii_case(&geometry.identifier));
    draft.edit(entity.source, |editor| {
        entries.try_for_each(|entry| editor.set(&path(&entity, &["geometry", &entry.name]), &json!(id)))
    })
}
