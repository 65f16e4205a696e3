//! Feeds arbitrary bytes to each parser, and what it accepts to what comes next. Any panic is a finding.
//!
//! The fuzz targets and the seeded mutation test in `crates/animc/tests/mutations` share it.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use animc_compactor::Effort;
use animc_converter::diff::{Side, compare};
use animc_converter::formats::{self, bedrock};
use animc_converter::{Destination, Input, OutputFormat, ReadOptions, WriteOptions};
use animc_core::glam::{DAffine3, DQuat, DVec3};
use animc_core::{Asset, Clip, Curve, Interpolation, KeyValue, Node, Rig, Tangents, Validated};
use animc_files::Content;
use animc_format::File;
use animc_mixer::{Body, Character, ClipSource, Player};
use animc_molang::{Memory, NoHost, Program};
use animc_project::config::{NameOr, Origin};
use animc_project::{Loader, Project};
use animc_validator::{Settings, report, validate};

/// Reads a file of any format. The folder does not exist, so no URI in it finds anything.
pub fn read(name: &str, bytes: Vec<u8>) -> Option<Validated> {
    let input = Input::from_bytes(Path::new("no such folder").join(name), bytes).ok()?;
    let options = ReadOptions { model: true, ..ReadOptions::default() };
    (!input.format.is_external())
        .then(|| animc_converter::load(&input, &options, &Default::default()).ok())
        .flatten()
        .map(|read| read.asset)
}

pub fn write(asset: &Validated, options: &WriteOptions) -> Option<Content> {
    let destination = Destination { stem: "fuzz".to_owned(), ..Destination::default() };
    animc_converter::write(asset, options, &destination).ok().map(|written| written.content)
}

/// Whatever a reader accepts can be written as a GLB that is read again. Gives whether there was such an asset.
fn write_back(asset: Option<Validated>) -> bool {
    let Some(asset) = asset else { return false };
    if let Some(Content::File(glb)) = write(&asset, &WriteOptions::new(OutputFormat::Glb)) {
        assert!(read("again.glb", glb).is_some(), "our own GLB is refused");
    }
    true
}

/// An `.animc` whose lengths and checksums are made right first, or little would get past them.
pub fn animc(data: &[u8]) -> bool {
    drop(File::open(data));
    let bytes = reframed(data);
    if let Ok(file) = File::open(bytes.clone()) {
        let mut pose = vec![DAffine3::IDENTITY; file.rig().nodes.len()];
        for clip in (0..file.clips().len().min(16)).filter_map(|clip| file.decode_clip(clip).ok()) {
            for time in [-1.0, 0.0, 0.3, 1e9] {
                clip.sample_world(clip.wrap(time), &mut pose);
            }
            clip.events_between(0.0, 0.5).for_each(drop);
        }
        Character::from_file(&file).iter().for_each(play);
    }
    write_back(read("a.animc", bytes))
}

/// A file of the sections whose tags are in `data`, each reaching to the next.
fn reframed(data: &[u8]) -> Vec<u8> {
    let is_tag =
        |at: &usize| [b"META", b"REST", b"MOTN", b"MODL", b"GRPH"].iter().any(|tag| data[*at..].starts_with(*tag));
    let bounds: Vec<usize> = (0..data.len()).filter(is_tag).chain([data.len()]).collect();
    let mut file = [&animc_format::MAGIC[..], &[animc_format::VERSION, (bounds.len() - 1) as u8]].concat();
    for section in bounds.windows(2).map(|pair| &data[pair[0]..pair[1]]) {
        let content = section.get(8..section.len().saturating_sub(4)).unwrap_or_default();
        let framed = [&section[..section.len().min(4)], &(content.len() as u32).to_le_bytes(), content].concat();
        file.extend([&framed[..], &crc32fast::hash(&framed).to_le_bytes()].concat());
    }
    file
}

/// Runs a graph for a while, changing one parameter at each step.
fn play<C: ClipSource>(character: &Character<C>) {
    let (mut player, mut body) = (Player::new(character), Body::new(&character.graph().zones));
    for step in 0..12 {
        if let Some(parameter) = usize::checked_rem(step, player.parameters().len()) {
            player.set(parameter, [1.0, 0.0, 0.4, 7.0, -1.0][step % 5]);
        }
        player.advance([0.0, 0.05, 0.3, 40.0][step % 4], |_| {});
        player.visibility();
        player.place(&DAffine3::IDENTITY, &mut body);
        body.contacts(&body).for_each(drop);
    }
}

pub fn dump(data: &[u8]) -> bool {
    write_back(read("a.dump.json", data.to_vec()))
}

pub fn bvh(data: &[u8]) -> bool {
    write_back(read("a.bvh", data.to_vec()))
}

pub fn fbx(data: &[u8]) -> bool {
    write_back(read("a.fbx", data.to_vec()))
}

/// A GLB; or JSON, then a zero byte, then its binary data, which spares a mutation from keeping the lengths right.
pub fn gltf(data: &[u8]) -> bool {
    let Some(split) = data.iter().position(|&byte| byte == 0).filter(|_| !data.starts_with(b"glTF")) else {
        return write_back(read("a.gltf", data.to_vec()));
    };
    let mut chunks = Vec::new();
    for (tag, content, padding) in [(b"JSON", &data[..split], b' '), (b"BIN\0", &data[split + 1..], 0)] {
        let length = content.len().next_multiple_of(4);
        chunks.extend([&(length as u32).to_le_bytes(), tag, content, &[padding; 3][..length - content.len()]].concat());
    }
    write_back(read("a.glb", [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()))
}

/// A pack as its JSON files, each after a zero byte, its path and a line break. It is validated, compacted and read.
pub fn bedrock(data: &[u8]) -> bool {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for file in data.split(|&byte| byte == 0).take(32) {
        let (name, content) = file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap_or(0).min(200));
        if archive.start_file(&*String::from_utf8_lossy(name), stored).is_ok() {
            archive.write_all(content).unwrap();
        }
    }
    let Ok(bytes) = archive.finish().map(Cursor::into_inner) else { return false };
    let file = tempfile::Builder::new().suffix(".mcpack").tempfile().unwrap();
    fs::write(&file, &bytes).unwrap();
    drop(report::text(&validate(&[file.path().to_owned()], &Settings::default())));
    let WriteOptions { tolerance, shell, .. } = WriteOptions::new(OutputFormat::Bedrock);
    drop(bedrock::decimate(&Input::open(file.path()).unwrap(), &Default::default(), tolerance, shell));
    write_back(read("a.mcpack", bytes))
}

pub fn bbmodel(data: &[u8]) -> bool {
    write_back(read("a.bbmodel", data.to_vec()))
}

/// What parses also prints as something that parses, and runs with or without folding.
pub fn molang(data: &[u8]) -> bool {
    let Ok(program) = String::from_utf8_lossy(data).parse::<Program>() else { return false };
    let printed = program.to_string();
    assert_eq!(printed.parse::<Program>().map(|again| again.to_string()).ok(), Some(printed));
    for program in [program.folded(), program] {
        drop(program.evaluate(&mut Memory::default().with_step_limit(10_000), &mut NoHost, 1.0));
    }
    true
}

/// The text of an `animc.toml`. An entity that names no file but the frozen dump is also loaded and played.
pub fn project(data: &[u8]) -> bool {
    const FROZEN_DUMP: &str = "../wave.dump.json";
    let path = repository().join("tests/frozen/project/animc.toml");
    let parsed = animc_files::text::decode(data).and_then(|text| Project::parse(path, text.into_owned()));
    let Ok(project) = parsed else { return false };
    drop(Settings::new(Path::new(""), &project.config.validate, &project.config.budget));
    let mut loader = Loader::new(&project, ReadOptions::default());
    for (index, (_, entity)) in project.config.entity.iter().enumerate() {
        let of_clips = entity.clips.iter().map(|(_, clip)| &clip.source);
        let is_frozen = |origin: &Origin| match &origin.value {
            NameOr::Name(file) => file == FROZEN_DUMP,
            NameOr::Other(table) => table.file.as_ref().is_none_or(|file| file.value == FROZEN_DUMP),
        };
        let names_others = entity.timeline.is_some() || entity.texture.is_some();
        if !names_others && of_clips.chain([&entity.source]).flatten().all(is_frozen) {
            loader.entity(index).iter().for_each(|entity| play(&entity.character().unwrap()));
        }
    }
    true
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("samples").is_dir()).unwrap()
}

/// An asset made from the bytes goes through `.animc` twice with the same result, inside the tolerance; and through
/// Bedrock, which may refuse it but must not play it wrong.
pub fn round_trip(data: &[u8]) -> bool {
    let mut choices = Choices(data);
    let (target, effort) = (
        [OutputFormat::Animc, OutputFormat::Mcaddon][choices.below(2)],
        [Effort::Fast, Effort::Normal][choices.below(2)],
    );
    let options = WriteOptions { effort, ..WriteOptions::new(target) };
    let Ok(asset) = choices.asset().validate() else { return false };
    let Some(Content::File(bytes)) = write(&asset, &options) else {
        assert_ne!(target, OutputFormat::Animc, "an ordinary asset is refused");
        return false;
    };
    assert!(write(&asset, &options) == Some(Content::File(bytes.clone())), "the bytes do not repeat");
    let input = Input::from_bytes("again", bytes).unwrap();
    let played =
        animc_converter::load(&input, &ReadOptions { model: true, ..ReadOptions::default() }, &Default::default())
            .unwrap();
    let source = Side { asset: &asset, format: formats::named("gltf").unwrap(), euler: None, whole: true };
    let played = Side { asset: &played.asset, format: input.format, euler: Some(&played.euler), whole: true };
    let found = compare(source, played, options.tolerance, options.shell).unwrap();
    assert!(found.worst.error.metres() <= options.tolerance.metres(), "{}: {}", target.name(), found.worst);
    true
}

/// Choices drawn from the input; zeros once it runs out.
struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn below(&mut self, count: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % count)
    }

    /// From -1 to 1.
    fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| f64::from(self.below(256) as u8 as i8) / 128.0))
    }

    fn rotation(&mut self) -> DQuat {
        DQuat::from_scaled_axis(self.vector() * 3.0)
    }

    fn curve<T: KeyValue>(&mut self, value: impl Fn(&mut Self) -> T) -> Option<Curve<T>> {
        let (kind, keys) = (self.below(5).checked_sub(2)?, 1 + self.below(8));
        let (mut time, mut gap) = (0.0, 1.0);
        let times = (0..keys).map(|_| {
            // Two keys at one time are a jump, and three are invalid.
            gap = [1.0 / 24.0, 1.0 / 24.0, 0.5, 0.013, 0.0][self.below(if gap == 0.0 { 4 } else { 5 })];
            time += gap;
            time
        });
        let times = times.collect();
        let interpolation = match kind {
            0 => Interpolation::Linear,
            1 => Interpolation::Step,
            _ => {
                Interpolation::Cubic((0..keys).map(|_| Tangents { arrive: value(self), leave: value(self) }).collect())
            }
        };
        Some(Curve { times, values: (0..keys).map(|_| value(self)).collect(), interpolation })
    }

    fn asset(&mut self) -> Asset {
        let (mut rig, mut clip) = (Rig::default(), Clip::new("clip"));
        for index in 0..=self.below(5) {
            let mut node = Node::new(format!("node{index}"), self.below(index + 1).checked_sub(1));
            (node.rest.translation, node.rest.rotation) = (self.vector(), self.rotation());
            let tracks = clip.tracks_mut(rig.push(node));
            tracks.translation = self.curve(Self::vector);
            tracks.rotation = self.curve(Self::rotation);
            tracks.scale = self.curve(|choices| DVec3::ONE + choices.vector() * 1.25);
        }
        clip.span_keys();
        Asset::new(rig, vec![clip])
    }
}
