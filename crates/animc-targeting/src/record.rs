//! The requests of an entity's scripts, kept in a file beside it that the game does not read. A script that is added
//! later may move a bone's parents, and the earlier script is then written anew to follow it.

use std::collections::BTreeMap;

use animc_core::{Diagnostic, Result};
use animc_files::json::Json;
use animc_files::names::legal;
use glam::DVec3;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::formula::{Direction, Formula, Limit, Point, Pole};
use super::request::{Goal, Request};

/// Its name in the resource pack.
pub fn file_name(entity: &str) -> String {
    format!("animc/{}.targeting.json", legal(entity, "entity"))
}

/// A request, with its values spelled as on the command line.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    bone: String,
    goal: String,
    points: BTreeMap<String, String>,
    axis: Option<[f64; 3]>,
    pole_direction: Option<[f64; 3]>,
    yaw_limit: Option<[f64; 2]>,
    pitch_limit: Option<[f64; 2]>,
    thickness: Option<f64>,
    entity_scale: Option<[String; 3]>,
    body_pitch: Option<String>,
    weight: Option<String>,
    smooth: Option<f64>,
    during: Option<Vec<String>>,
    time: Option<String>,
    feed: Option<String>,
    tolerance: Option<String>,
}

impl Record {
    fn of(request: &Request) -> Self {
        let spell = |formula: &Option<Formula>| formula.as_ref().map(Formula::to_string);
        let mut record = Self {
            bone: request.bone.clone(),
            goal: request.goal.word().to_owned(),
            points: request.goal.points().into_iter().map(|(label, it)| (label.to_owned(), it.to_string())).collect(),
            entity_scale: request.entity_scale.as_ref().map(|scales| scales.each_ref().map(Formula::to_string)),
            body_pitch: spell(&request.body_pitch),
            weight: spell(&request.weight),
            smooth: Some(request.smoothing).filter(|&seconds| seconds > 0.0),
            during: Some(request.during.clone()).filter(|clips| !clips.is_empty()),
            time: spell(&request.time),
            feed: request.feed.map(|feed| feed.name().to_owned()),
            tolerance: request.tolerance.map(|tolerance| format!("{}px", tolerance.px())),
            ..Self::default()
        };
        match &request.goal {
            Goal::LookAt { axis, yaw_limit, pitch_limit, .. } => {
                record.axis = Some(axis.vector().into());
                [record.yaw_limit, record.pitch_limit] =
                    [yaw_limit, pitch_limit].map(|it| it.map(|it| [it.least, it.most]));
            }
            Goal::Line { axis, thickness, .. } => {
                (record.axis, record.thickness) = (axis.map(|axis| axis.vector().into()), Some(*thickness));
            }
            Goal::Ik { pole: Some(Pole::Direction(way)), .. } => record.pole_direction = Some(way.vector().into()),
            _ => {}
        }
        record
    }

    fn request(&self) -> Result<Request> {
        fn parse<T: std::str::FromStr<Err = Diagnostic>>(text: Option<&String>) -> Result<Option<T>> {
            text.map(|text| text.parse()).transpose()
        }
        let point = |label: &str| {
            parse::<Point>(self.points.get(label))?
                .ok_or_else(|| Diagnostic::new(format!("the point {label:?} is missing")))
        };
        let direction = |vector: Option<[f64; 3]>| Direction::of(DVec3::from(vector?));
        let limit = |range: Option<[f64; 2]>| range.map(|[least, most]| Limit::new(least, most)).transpose();
        let goal = match self.goal.as_str() {
            "target" => Goal::Target { at: point("at")? },
            "look" => Goal::LookAt {
                at: point("at")?,
                axis: direction(self.axis).unwrap_or(Direction::FRONT),
                yaw_limit: limit(self.yaw_limit)?,
                pitch_limit: limit(self.pitch_limit)?,
            },
            "line" => Goal::Line {
                from: point("from")?,
                to: point("to")?,
                axis: direction(self.axis),
                thickness: self.thickness.unwrap_or(1.0),
            },
            "ik" => {
                let pole = parse(self.points.get("pole"))?.map(Pole::Point);
                Goal::Ik { at: point("at")?, pole: pole.or(direction(self.pole_direction).map(Pole::Direction)) }
            }
            "locate" => Goal::Locate,
            other => return Err(Diagnostic::new(format!("there is no goal {other:?}"))),
        };
        let scales =
            self.entity_scale.as_ref().map(|[x, y, z]| Ok::<_, Diagnostic>([x.parse()?, y.parse()?, z.parse()?]));
        Ok(Request {
            entity_scale: scales.transpose()?,
            body_pitch: parse(self.body_pitch.as_ref())?,
            weight: parse(self.weight.as_ref())?,
            smoothing: self.smooth.unwrap_or_default(),
            during: self.during.clone().unwrap_or_default(),
            time: parse(self.time.as_ref())?,
            feed: parse(self.feed.as_ref())?,
            tolerance: parse(self.tolerance.as_ref())?,
            ..Request::new(&self.bone, goal)
        })
    }
}

/// The file for these requests, by the names of their scripts.
pub(super) fn write(requests: &BTreeMap<String, Request>) -> Value {
    let mut file =
        json!({ "about": "What animc molang was asked for. The game does not read this file.", "version": 1 });
    for (name, request) in requests {
        let mut record = json!(Record::of(request));
        record.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        file["requests"][name] = record;
    }
    file
}

pub(super) fn read(file: &Json) -> Result<BTreeMap<String, Request>> {
    let mut requests = BTreeMap::new();
    for member in file.get("requests").into_iter().flat_map(Json::members) {
        let record: Result<Record> =
            serde_json::from_value(member.value.to_value()).map_err(|it| Diagnostic::new(it.to_string()));
        let request = record.and_then(|record| record.request());
        let help = "delete this entry, and run that script's command again";
        requests.insert(member.key.value.clone(), request.map_err(|error| error.about(&member.key).with_cure(help))?);
    }
    Ok(requests)
}
