//! Where the bytes of a GLB go.

use std::collections::BTreeSet;

use serde_json::Value;

/// The bytes of the JSON, the animation and the images. `None` for a file that is no GLB.
pub fn glb_sizes(bytes: &[u8]) -> Option<Vec<(String, u64)>> {
    let length = u32::from_le_bytes(*bytes.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let document: Value = serde_json::from_slice(bytes.get(20..)?.get(..length as usize)?).ok()?;
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    let size = |views: &mut dyn Iterator<Item = &Value>| {
        let stored = |index: u64| {
            let view = &document["bufferViews"][index as usize];
            let packed = view["extensions"].as_object().and_then(|extensions| extensions.values().next());
            packed.and_then(|packed| packed["byteLength"].as_u64()).or(view["byteLength"].as_u64())
        };
        let views: BTreeSet<u64> = views.filter_map(|user| user["bufferView"].as_u64()).collect();
        views.into_iter().filter_map(stored).fold(0, u64::saturating_add)
    };
    let samplers = items(&document["animations"]).flat_map(|animation| items(&animation["samplers"]));
    let accessors = samplers.flat_map(|sampler| [&sampler["input"], &sampler["output"]]).filter_map(Value::as_u64);
    Some(vec![
        ("JSON".to_owned(), length.into()),
        ("animation".to_owned(), size(&mut accessors.map(|index| &document["accessors"][index as usize]))),
        ("images".to_owned(), size(&mut items(&document["images"]))),
    ])
}
