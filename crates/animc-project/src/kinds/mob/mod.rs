//! A mob that wanders, and plays the clip that fits what it does.
//!
//! 1. Clips that their names leave without a role get one by their motion.
//! 2. The model is turned to the front, and stood on the origin.
//! 3. The clips are made to fit their roles, and measured.
//! 4. The measures become parameters, layers and components.

mod behavior;
mod body;
mod client;
mod clips;
mod gait;
mod layers;
mod legs;
mod names;
mod placement;
mod standing;
mod strike;

use animc_core::{Asset, Clip, Diagnostic, Length, LoopMode, Result};
use glam::DVec3;
use serde_json::{Map, Value, json};

pub(super) use client::finish;
pub(super) use names::ROLES;
pub(super) use placement::place;

use super::{Cast, KindReport, Plan};
use crate::config::{self, Kind, Temper};
use behavior::{Habitat, Speeds, Traits};
use body::{Body, Pose};

/// The game removes a mob one second after it dies.
const DEATH_SECONDS: f64 = 0.95;
/// How clear a [`gait::heading`] must be to make a clip a walk.
const CLEAR_HEADING: f64 = 0.45;
/// Of more clips than this, none is given a role by its motion.
const MOST_GUESSED: usize = 16;
/// The roles whose clips go on playing, in the order in which they show best how the mob stands.
const STEADY_ROLES: [&str; 5] = ["idle", "walk", "run", "swim", "fly"];

struct Mob<'a> {
    entity: &'a config::Entity,
    asset: &'a mut Asset,
    cast: Cast,
    body: Body,
    report: KindReport,
    /// The keys of its clips.
    clips: Map<String, Value>,
    warnings: &'a mut Vec<Diagnostic>,
}

pub(super) fn plan(
    entity: &config::Entity,
    asset: &mut Asset,
    cast: Cast,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Plan> {
    let body = Body::new(asset, &steady_clip(asset, &cast));
    let report = KindReport::new(Kind::Mob, &cast, &asset.clips);
    let mut mob = Mob { entity, asset, cast, body, report, clips: Map::new(), warnings };
    mob.guess_roles();
    // A clip may show what the rest pose hides.
    mob.body = Body::new(mob.asset, &steady_clip(mob.asset, &mob.cast));
    mob.separate_clips();
    mob.report = KindReport::new(Kind::Mob, &mob.cast, &mob.asset.clips);
    if Habitat::of(&mob.cast) == Habitat::Land {
        mob.warnings.extend(mob.gliding());
    }
    mob.face_front()?;
    let travels = [mob.make_loop("walk")?, mob.make_loop("run")?];
    for role in ["idle", "swim", "fly"] {
        mob.make_loop(role)?;
    }
    mob.make_once("attack");
    mob.make_once("hurt");
    mob.fit_death()?;
    mob.stand_as_before_action();
    mob.stand();
    let speeds = Speeds::new(mob.plant("walk", travels[0]), mob.plant("run", travels[1]));
    let idle = mob.cast.get("idle").or_else(|| mob.stand_as_in_gait());

    let standing = idle.map_or_else(|| mob.standing(), |idle| start_of(&mob.asset.clips[idle], mob.asset));
    let usual = if mob.cast.get("attack").is_some() { Temper::Neutral } else { Temper::Passive };
    let temper = entity.temper.as_ref().map_or(usual, |temper| temper.value);
    let traits = Traits {
        temper,
        habitat: Habitat::of(&mob.cast),
        swims: mob.cast.get("swim").is_some(),
        size: behavior::collision_box(&mob.body, &standing),
        speeds,
        strike: mob.strike(temper),
    };
    let (parameters, layers) = layers::keys(&mob.cast, idle, &mob.asset.clips, &traits.speeds);
    let gaze = mob.gaze();
    mob.describe(&traits);
    let behavior = json!({"components": traits.components()});
    let keys =
        json!({"clips": mob.clips, "parameters": parameters, "layers": layers, "gaze": gaze, "behavior": behavior});
    let mut keys = toml::Table::try_from(keys).map_err(|error| Diagnostic::new(error.to_string()))?;
    keys.retain(|_, table| table.as_table().is_some_and(|table| !table.is_empty()));
    Ok(Plan { keys, report: mob.report, slides: Vec::new() })
}

fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

/// The clip that best shows how the mob stands. With none, that is an empty clip, which shows the rest pose.
fn steady_clip(asset: &Asset, cast: &Cast) -> Clip {
    let clip = STEADY_ROLES.into_iter().find_map(|role| cast.get(role));
    clip.map(|clip| asset.clips[clip].clone()).unwrap_or_default()
}

fn start_of(clip: &Clip, asset: &Asset) -> Pose {
    clip.world_pose(&asset.rig, clip.start)
}

impl Mob<'_> {
    fn standing(&self) -> Pose {
        start_of(&steady_clip(self.asset, &self.cast), self.asset)
    }

    /// Its walk, or else its run.
    fn gait(&self) -> Option<&Clip> {
        self.cast.get("walk").or(self.cast.get("run")).map(|clip| &self.asset.clips[clip])
    }

    /// A pose with every foot on the floor, which the first frame of a walk is not.
    fn on_all_feet(&self) -> Pose {
        if self.cast.get("idle").is_some() { self.standing() } else { self.asset.rig.rest_world() }
    }

    fn remark(&mut self, role: &str, text: String) {
        match self.report.remarks.iter_mut().find(|(own, _)| own == role) {
            Some((_, earlier)) => *earlier = format!("{earlier}, {text}"),
            None => self.report.remarks.push((role.to_owned(), text)),
        }
    }

    fn note(&mut self, label: &str, text: impl Into<String>) {
        self.report.notes.push((label.to_owned(), text.into()));
    }

    /// The way that a clip travels, or else the way that its feet walk.
    fn heading(&self, clip: &Clip) -> DVec3 {
        let travel = clips::travel(clip, &self.asset.rig, &self.body).try_normalize();
        travel.unwrap_or_else(|| gait::heading(clip, &self.asset.rig, &self.body, &self.on_all_feet()))
    }

    /// Where names tell nothing, the first clip that walks is the walk, and the first that stays in place is the idle.
    fn guess_roles(&mut self) {
        let is_moved = ["walk", "run", "swim", "fly"].iter().any(|role| self.cast.get(role).is_some());
        let count = self.asset.clips.len();
        let is_named = self.cast.is_named();
        if is_moved && is_named || count > MOST_GUESSED {
            return;
        }
        for index in 0..count {
            let clip = &self.asset.clips[index];
            if self.cast.filled().any(|(_, taken)| taken == index) || is_named && !names::tells_nothing(&clip.name) {
                continue;
            }
            let [first, last] = [clip.start, clip.end()].map(|time| clip.world_pose(&self.asset.rig, time));
            let returns = self.body.distance(&first, &last) < 0.2 * self.body.height;
            let stays_up = self.body.centre(&first).y - self.body.centre(&last).y < 0.2 * self.body.height;
            if stays_up && self.heading(clip).length() > CLEAR_HEADING {
                self.cast.offer("walk", index);
            } else if returns || count == 1 {
                self.cast.offer("idle", index);
            }
        }
    }

    /// Each role edits its clip, so two that share one get one each.
    fn separate_clips(&mut self) {
        let filled = Vec::from_iter(self.cast.filled());
        for (at, &(role, clip)) in filled.iter().enumerate() {
            if filled[..at].iter().any(|earlier| earlier.1 == clip) {
                let mut copy = self.asset.clips[clip].clone();
                copy.name = format!("{} ({role})", copy.name);
                let copy = self.add_clip(copy);
                self.cast.replace(role, copy);
            }
        }
    }

    fn add_clip(&mut self, clip: Clip) -> usize {
        self.asset.clips.push(clip);
        super::roles::name_clips(&mut self.asset.clips);
        self.asset.clips.len() - 1
    }

    fn face_front(&mut self) -> Result<()> {
        let gait = self.gait();
        let travels = gait.is_some_and(|clip| clips::travel(clip, &self.asset.rig, &self.body) != DVec3::ZERO);
        let heading = gait.map_or(DVec3::ZERO, |clip| self.heading(clip));
        if placement::has_facing(self.entity) {
            if !travels && heading.length() > CLEAR_HEADING && heading.z < 0.5 * heading.length() {
                let warning = Diagnostic::new("its feet do not walk towards the front that it was given");
                self.warnings.push(warning.with_cure("leave the facing out, and it is found from them"));
            }
            return Ok(());
        }
        // A capture may travel any way, whatever the way that its skeleton faces.
        let heading = heading * if travels { 0.9 } else { 2.5 };
        if let Some(way) = placement::face_front(self.asset, &self.body, heading)? {
            self.note("turned", format!("its front was {way}; --facing chooses"));
        }
        Ok(())
    }

    /// Gives the distance that the clip travelled.
    fn make_loop(&mut self, role: &str) -> Result<f64> {
        let Some(index) = self.cast.get(role) else { return Ok(0.0) };
        let clip = &mut self.asset.clips[index];
        let rig = &self.asset.rig;
        let is_gait = matches!(role, "walk" | "run");
        let span = if is_gait { clips::cut_cycle(clip, rig, &self.body)? } else { None };
        let travel = clips::put_in_place(clip, rig, &self.body, is_gait);
        clips::close(clip, rig, &self.body)?;
        if let Some([from, to]) = span {
            self.remark(role, format!("from {from:.2} s to {to:.2} s"));
        }
        Ok(travel)
    }

    fn stand(&mut self) {
        let poses = body::poses(&steady_clip(self.asset, &self.cast), &self.asset.rig);
        let floor = body::quantile(poses.iter().map(|pose| self.body.bounds(pose)[0].y), 0.1);
        // A ghost was made to hover, and its collision box reaches the ground under it.
        let has_legs = self.gait().is_some_and(|clip| self.heading(clip) != DVec3::ZERO);
        let hovers = Habitat::of(&self.cast) == Habitat::Land && !has_legs && (0.0..self.body.height).contains(&floor);
        let floor = if hovers { 0.0 } else { floor };
        if placement::stand(self.asset, &self.body, &poses[0], floor) {
            self.note("moved", "onto the origin, where the game has its feet");
        }
    }

    /// Gives a gait its stride: that of its feet, or else its `travel`. Returns the speed at which it was made.
    fn plant(&mut self, role: &str, travel: f64) -> Option<f64> {
        let index = self.cast.get(role)?;
        let standing = self.on_all_feet();
        let clip = &mut self.asset.clips[index];
        let own = self.entity.clips.iter().find(|(name, _)| name.as_str() == clip.name).map(|(_, keys)| keys);
        let locks = own.is_none_or(|keys| keys.plant_feet != Some(false));
        let gait = gait::plant(clip, &self.asset.rig, &self.body, &standing, locks);
        let given = own.and_then(|keys| keys.stride.as_ref()).map(|stride| stride.value);
        let measured = gait.map(|gait| gait.stride).or((travel > 0.0).then_some(travel));
        let measured = measured.map(|stride| ((stride * 1e3).round() / 1e3).max(1e-3));
        let Some(stride) = given.or(measured).filter(|stride| *stride > 0.0 && clip.duration > 0.0) else {
            self.remark(role, "at its own pace, since it plants no feet".to_owned());
            return None;
        };
        let speed = stride / clip.duration;
        self.clips.insert(clip.name.clone(), json!({"stride": stride}));
        self.remark(role, format!("stride {stride:.2} blocks"));
        // Another stride than the measured one slides by more than was measured.
        let gait = gait.filter(|_| measured == Some(stride));
        if let Some(gait::Gait { slide, shift, .. }) = gait {
            let moved = Length::from_px(1.0).same_unit(shift);
            let how = if shift > 0.0 { format!(" after they were shifted by up to {moved}") } else { String::new() };
            self.remark(role, format!("feet slide {:.0}%{how}", slide * 100.0));
        }
        let entry =
            json!({"stride": stride, "slide": gait.map(|gait| gait.slide), "shift": gait.map(|gait| gait.shift)});
        self.report.details.entry("gaits").or_insert(json!({}))[role] = entry;
        Some(speed)
    }

    /// Gives a mob that has only actions the pose from which they start, as its idle.
    fn stand_as_before_action(&mut self) {
        if STEADY_ROLES.iter().any(|role| self.cast.get(role).is_some()) {
            return;
        }
        let returns = |clip: &usize| standing::returns(&self.asset.clips[*clip], &self.asset.rig, &self.body);
        let action = ["attack", "hurt"].into_iter().filter_map(|role| self.cast.get(role)).find(returns);
        let Some(action) = action.or(self.cast.get("death")) else { return };
        let Some(pose) = standing::before(&self.asset.clips[action], &self.asset.rig, &self.body) else { return };
        self.note("idle", format!("none, so it stands as {} starts", self.asset.clips[action].name));
        let pose = self.add_clip(pose);
        self.cast.replace("idle", pose);
    }

    fn stand_as_in_gait(&mut self) -> Option<usize> {
        let gait = self.gait()?;
        let Some(pose) = standing::of_cycle(gait, &self.asset.rig, &self.body) else {
            self.note("idle", "none, so it stands in its rest pose");
            return None;
        };
        self.note("idle", format!("none, so it stands in the mean pose of {}", gait.name));
        Some(self.add_clip(pose))
    }

    fn make_once(&mut self, role: &str) {
        let Some(index) = self.cast.get(role) else { return };
        let clip = &mut self.asset.clips[index];
        clips::put_in_place(clip, &self.asset.rig, &self.body, false);
        clip.looping = LoopMode::Once;
    }

    fn fit_death(&mut self) -> Result<()> {
        let Some(index) = self.cast.get("death") else { return Ok(()) };
        let clip = &mut self.asset.clips[index];
        clip.looping = LoopMode::Hold;
        let factor = clips::shorten(clip, &self.asset.rig, &self.body, DEATH_SECONDS)?;
        if factor > 1.05 {
            self.remark("death", format!("{factor:.1} times as fast, to end before the game removes the body"));
        }
        Ok(())
    }

    /// The attack's strike, and the seconds of its clip.
    fn strike(&mut self, temper: Temper) -> Option<(strike::Strike, f64)> {
        let clip = &self.asset.clips[self.cast.get("attack")?];
        let seconds = clip.duration;
        let strike = strike::find(clip, &self.asset.rig, &self.body);
        let remark = match temper {
            Temper::Passive => "which a passive mob never plays".to_owned(),
            _ => format!("strikes at {:.2} s", strike.seconds),
        };
        self.remark("attack", remark);
        self.report.details.insert("strike".into(), strike.seconds.into());
        Some((strike, seconds))
    }

    /// The bones that follow the gaze, each with its share. One that has a target follows that.
    fn gaze(&mut self) -> Map<String, Value> {
        let rig = &self.asset.rig;
        let is_free = |head: &usize| !self.entity.targets.names().any(|name| name == rig.nodes[*head].name);
        let Some(head) = placement::head(rig, &self.body) else {
            if self.entity.gaze.is_empty() {
                self.note("gaze", "none, since no bone is called head");
            }
            return Map::new();
        };
        let neck = rig.nodes[head].parent.filter(|&neck| placement::is_called(rig, neck, "neck"));
        let shares = neck.map_or(vec![(head, 1.0)], |neck| vec![(neck, 0.4), (head, 0.6)]);
        let shares = shares.into_iter().filter(|_| is_free(&head));
        shares.map(|(node, share)| (rig.nodes[node].name.clone(), json!(share))).collect()
    }

    fn describe(&mut self, traits: &Traits) {
        let [width, height] = traits.size;
        let temper = traits.temper.name();
        let moves = match traits.habitat {
            Habitat::Land => "walks",
            Habitat::LandAndAir => "walks and flies",
            Habitat::Water => "swims",
            Habitat::Air => "flies",
        };
        self.note("mob", format!("{temper}, {moves}, {width} blocks wide and {height} tall"));
        self.report.details.insert("temper".into(), temper.into());
        self.report.details.insert("collision_box".into(), json!({"width": width, "height": height}));
    }

    fn gliding(&self) -> Option<Diagnostic> {
        if let Some(gait) = self.gait() {
            let warning = Diagnostic::new(format!("nothing moves in {:?}, so it glides as it wanders", gait.name));
            let help = "choose a clip that moves with --role walk=CLIP";
            return (!clips::moves(gait, &self.asset.rig, &self.body)).then(|| warning.with_cure(help));
        }
        let clips = animc_files::name_list(self.asset.clips.iter().map(|clip| format!("{:?}", clip.name)));
        let help = if clips.is_empty() {
            "export it with its animations".to_owned()
        } else {
            format!("choose one with --role walk=CLIP; it has {clips}")
        };
        Some(Diagnostic::new("it has no walk, so it glides as it wanders").with_cure(help))
    }
}
