//! A BVH file as it is written: its joints and its frames, in the file's own unit and axes.

use animc_core::limits::{MAX_DEPTH, MAX_KEYS, MAX_NODES, MAX_SECONDS};
use animc_core::{Diagnostic, Result, Transform};
use glam::{DQuat, DVec3};

use super::words::Words;

/// Three each of position, rotation and scale.
const MAX_CHANNELS: usize = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Position,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, Debug)]
struct Channel {
    property: Property,
    axis: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub offset: DVec3,
    pub is_end_site: bool,
    channels: Vec<Channel>,
    /// The place of its first channel in a frame.
    column: usize,
}

#[derive(Debug, Default)]
pub(super) struct Capture {
    /// Parents first.
    pub joints: Vec<Joint>,
    pub frames: usize,
    pub frame_time: f64,
    /// The numbers in a frame.
    columns: usize,
    values: Vec<f64>,
}

impl Channel {
    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (axis, property) = name.split_at_checked(1)?;
        let property = match property {
            "position" => Property::Position,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            _ => return None,
        };
        Some(Self { property, axis: "xyz".find(axis)? })
    }
}

impl Joint {
    pub fn has(&self, property: Property) -> bool {
        self.channels.iter().any(|channel| channel.property == property)
    }
}

impl Capture {
    pub fn parse(text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let (mut capture, mut words) = (Self::default(), Words::new(text));
        words.expect("HIERARCHY")?;
        if capture.read_hierarchy(&mut words)? {
            capture.read_motion(&mut words, warnings)?;
        }
        Ok(capture)
    }

    /// A position channel replaces its part of the offset. Rotations multiply as listed, the first outermost.
    pub fn local(&self, joint: &Joint, frame: usize) -> Transform {
        let mut local = Transform { translation: joint.offset, ..Transform::IDENTITY };
        for (channel, &value) in joint.channels.iter().zip(&self.values[frame * self.columns + joint.column..]) {
            match channel.property {
                Property::Position => local.translation[channel.axis] = value,
                Property::Rotation => {
                    local.rotation *= DQuat::from_axis_angle(DVec3::AXES[channel.axis], value.to_radians());
                }
                Property::Scale => local.scale[channel.axis] = value,
            }
        }
        local
    }

    /// Gives whether `MOTION` follows. A file with only a skeleton may end without.
    fn read_hierarchy(&mut self, words: &mut Words) -> Result<bool> {
        // The joints whose closing brace is still to come.
        let mut open: Vec<usize> = Vec::new();
        loop {
            let word = words.word().to_ascii_uppercase();
            match (word.as_str(), open.last().copied()) {
                ("ROOT", None) | ("JOINT" | "END" | "ENDSITE", Some(_)) => {
                    if self.joints.len() == MAX_NODES || open.len() == MAX_DEPTH {
                        let message = format!("a skeleton may have {MAX_NODES} joints, and {MAX_DEPTH} in a chain");
                        return Err(words.fault("limit", message).with_cure("export fewer joints"));
                    }
                    let (name, is_end_site) = (words.name().to_owned(), word.starts_with("END"));
                    self.joints.push(Joint { name, parent: open.last().copied(), is_end_site, ..Joint::default() });
                    open.push(self.joints.len() - 1);
                    words.expect("{")?;
                }
                ("OFFSET", Some(joint)) => {
                    self.joints[joint].offset = DVec3::new(words.number()?, words.number()?, words.number()?);
                }
                ("CHANNELS", Some(joint)) if self.joints[joint].channels.is_empty() => {
                    self.joints[joint].channels = read_channels(words)?;
                    self.joints[joint].column = self.columns;
                    self.columns += self.joints[joint].channels.len();
                }
                ("}", Some(_)) => _ = open.pop(),
                ("MOTION" | "", None) if !self.joints.is_empty() => return Ok(!word.is_empty()),
                (_, None) if self.joints.is_empty() => return Err(words.unexpected("\"ROOT\"")),
                (_, None) => return Err(words.unexpected("\"MOTION\"")),
                (_, Some(joint)) => {
                    let name = &self.joints[joint].name;
                    return Err(words.unexpected(&format!("a joint, or the brace that closes {name:?},")));
                }
            }
        }
    }

    fn read_motion(&mut self, words: &mut Words, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        words.expect("Frames")?;
        let stated = words.count()?;
        let at_count = *words;
        words.expect("Frame")?;
        words.expect("Time")?;
        self.frame_time = words.number()?;
        let at_time = *words;
        self.read_frames(words, stated)?;
        if self.frames > 1 && !(1e-6..=1e3).contains(&self.frame_time) {
            let error = at_time.fault("key-order", format!("a frame cannot last {} s", self.frame_time));
            return Err(error.with_cure("give Frame Time in seconds, like 0.0333333 for 30 frames a second"));
        }
        if self.frames.saturating_sub(1) as f64 * self.frame_time > MAX_SECONDS {
            let message = format!("{} frames of {} s last longer than {MAX_SECONDS} s", self.frames, self.frame_time);
            return Err(at_time.fault("limit", message).with_cure("give Frame Time in seconds, or split the capture"));
        }
        if self.frames != stated && self.columns > 0 {
            let message = format!("the file states {stated} frames and holds {}", self.frames);
            let fault = at_count.fault("structure", message);
            if self.frames == 0 {
                return Err(fault);
            }
            warnings.push(fault.with_cure("all of them are read; if it is cut short, download it again"));
        }
        Ok(())
    }

    /// Memory grows with the numbers that are there, whatever the header states.
    fn read_frames(&mut self, words: &mut Words, stated: usize) -> Result<()> {
        let properties = [Property::Position, Property::Rotation, Property::Scale];
        let tracks: usize =
            self.joints.iter().map(|joint| properties.iter().filter(|&&it| joint.has(it)).count()).sum();
        let most_frames = MAX_KEYS / tracks.max(1);
        // The first word of this line, the numbers in it, and the lines before it.
        let (mut line, mut in_line, mut lines) = (*words, 0, 0);
        // The first line, if it is no frame. Some tools wrap long lines, and then only the total can be checked.
        let mut odd_first = None;
        loop {
            let (word, is_new_line) = words.word_and_break();
            if in_line > 0 && (is_new_line || word.is_empty()) {
                if in_line != self.columns && odd_first.is_none() {
                    let message = format!("the frame has {in_line} numbers for {} channels", self.columns);
                    let fault = line.fault("structure", message);
                    if lines > 0 {
                        return Err(fault);
                    }
                    odd_first = Some(fault);
                }
                (in_line, lines) = (0, lines + 1);
            }
            if word.is_empty() {
                break;
            }
            if in_line == 0 {
                line = *words;
            }
            if self.values.len() >= most_frames * self.columns.max(1) {
                let message = format!("this skeleton may have {most_frames} frames, which are {MAX_KEYS} keys");
                return Err(words.fault("limit", message).with_cure("split the capture into several files"));
            }
            self.values.push(words.last_as_number()?);
            in_line += 1;
        }
        if let Some(fault) = odd_first.filter(|_| stated.checked_mul(self.columns) != Some(self.values.len())) {
            return Err(fault);
        }
        self.frames = self.values.len().checked_div(self.columns).unwrap_or(0);
        Ok(())
    }
}

fn read_channels(words: &mut Words) -> Result<Vec<Channel>> {
    let count = words.count()?;
    if count > MAX_CHANNELS {
        return Err(words.fault("structure", format!("a joint has at most {MAX_CHANNELS} channels, not {count}")));
    }
    let mut channels = Vec::new();
    for _ in 0..count {
        let channel = Channel::named(words.word());
        channels.push(channel.ok_or_else(|| words.unexpected("a channel such as Xrotation"))?);
    }
    Ok(channels)
}
