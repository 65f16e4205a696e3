//! TOML values on one line. The `toml` crate would move tables behind plain values, and the order of states counts.

use toml::Value;

/// `key = value`.
pub(crate) fn entry(name: &str, own: &Value) -> String {
    format!("{} = {}", key(name), value(own))
}

pub(crate) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_bare { name.to_owned() } else { quoted(name) }
}

pub(crate) fn value(own: &Value) -> String {
    match own {
        Value::String(text) => quoted(text),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(value)).join(", ")),
        Value::Table(table) if !table.is_empty() => {
            format!("{{ {} }}", Vec::from_iter(table.iter().map(|(name, own)| entry(name, own))).join(", "))
        }
        plain => plain.to_string(),
    }
}

/// TOML reads the escapes of JSON.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
