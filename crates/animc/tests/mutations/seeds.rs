//! What the mutations start from: the samples cut down to one clip, and the frozen files, which use rarer features.

use std::fs;
use std::path::PathBuf;

use animc_compactor::Effort;
use animc_converter::{OutputFormat, WriteOptions};
use animc_core::Validated;
use animc_files::{Content, files_under};
use serde_json::Value;

use crate::harness;
use crate::mutate::Random;

fn path(name: &str) -> PathBuf {
    harness::repository().join(name)
}

fn file(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

pub fn dump() -> Vec<Vec<u8>> {
    let mut boxer: Value = serde_json::from_slice(&file("samples/boxer.dump.json")).unwrap();
    boxer["clips"].as_array_mut().unwrap().retain(|clip| clip["name"] == "flinch");
    boxer["clips"][0]["tracks"].as_array_mut().unwrap().truncate(4);
    boxer["meshes"].as_array_mut().unwrap().truncate(2);
    vec![format!("{boxer:#}").into(), file("tests/frozen/wave.dump.json")]
}

fn assets() -> Vec<Validated> {
    let mut files = dump();
    files.push(file("tests/frozen/wave.gltf"));
    files.into_iter().map(|bytes| harness::read("seed", bytes).unwrap()).collect()
}

fn written(asset: &Validated, target: OutputFormat) -> Content {
    let mut options = WriteOptions { effort: Effort::Fast, ..WriteOptions::new(target) };
    options.animc.with_model = asset.rig.nodes.len() < 10;
    harness::write(asset, &options).unwrap()
}

fn written_file(asset: &Validated, target: OutputFormat) -> Vec<u8> {
    let Content::File(bytes) = written(asset, target) else { panic!("{target:?} is no file") };
    bytes
}

pub fn animc() -> Vec<Vec<u8>> {
    let mut files: Vec<_> = assets().iter().map(|asset| written_file(asset, OutputFormat::Animc)).collect();
    files.push(file("tests/frozen/waver.animc"));
    files
}

pub fn gltf() -> Vec<Vec<u8>> {
    let unframed = |glb: &[u8]| {
        let json = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
        [&glb[20..20 + json], &glb[28 + json..]].join(&0)
    };
    let [boxer, wave] = [0, 1].map(|index| written_file(&assets()[index], OutputFormat::Glb));
    vec![unframed(&boxer), unframed(&wave), wave, file("tests/frozen/wave.gltf")]
}

pub fn bvh() -> Vec<Vec<u8>> {
    vec![file("tests/imports/lamp.bvh")]
}

pub fn fbx() -> Vec<Vec<u8>> {
    vec![file("tests/imports/lamp.fbx")]
}

pub fn bedrock() -> Vec<Vec<u8>> {
    let joined = |files: Vec<(String, Vec<u8>)>| {
        let texts = files.into_iter().filter(|(name, _)| name.ends_with(".json"));
        texts.map(|(name, text)| [name.into_bytes(), text].join(&b'\n')).collect::<Vec<_>>().join(&0)
    };
    let Content::Folder(boxer) = written(&assets()[0], OutputFormat::Bedrock) else { panic!("a pack is no folder") };
    let folder = |name: &str| {
        let root = path(name);
        let named = |file: PathBuf| {
            (file.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"), fs::read(&file).unwrap())
        };
        joined(files_under(&root, |_| true).unwrap().into_iter().map(named).collect())
    };
    vec![joined(boxer.files.into_iter().collect()), folder("tests/frozen/pack"), folder("tests/imports/mod")]
}

pub fn bbmodel() -> Vec<Vec<u8>> {
    let written = written_file(&assets()[1], OutputFormat::Bbmodel);
    let saved = ["crane_5_0", "tail_5_0", "flag_3_2"].map(|name| file(&format!("tests/blockbench/{name}.bbmodel")));
    saved.into_iter().chain([written]).collect()
}

pub fn molang() -> Vec<Vec<u8>> {
    [
        "math.clamp(math.sin(q.anim_time * 90) * (30 + 10) - this, -1.5, 2e1) > 0 ? -1 : !0",
        "v.a.b = 1; t.n = v.c ?? 2; loop(4, { t.n = t.n * 2; (t.n >= 9) ? break; continue; }); return t.n / v.a.b;",
        "v.name = 'left'; for_each(t.e, q.get_nearby_entities(4), { v.x = t.e->v.x; }); return v.name == 'x' || 0 && 1;",
        "v.i = array.skins[math.floor(math.random(0, 3))]; return math.die_roll(2, 1, 6) + math.lerprotate(1, 2, 0.5);",
    ]
    .map(Vec::from)
    .into()
}

pub fn project() -> Vec<Vec<u8>> {
    vec![file("samples/opponent/animc.toml"), file("tests/frozen/project/animc.toml")]
}

pub fn round_trip() -> Vec<Vec<u8>> {
    let mut random = Random(1);
    let candidates = std::iter::repeat_with(|| (0..400).map(|_| random.below(256) as u8).collect::<Vec<u8>>());
    candidates.filter(|bytes| harness::round_trip(bytes)).take(12).collect()
}
