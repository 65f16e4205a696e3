//! Lays each variant over the entity that it extends, before the file is given types. Every value keeps its place.

use animc_core::{Diagnostic, Result};
use animc_files::unknown_name;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Source;

/// Bounds the copying, which a long chain of variants would make quadratic.
const MAX_ENTITIES: usize = 256;

pub(super) fn expand(document: &mut DeTable<'_>, source: &Source) -> Result<()> {
    let Some(DeValue::Table(entities)) = document.get_mut("entity").map(Spanned::get_mut) else { return Ok(()) };
    if let Some((name, _)) = entities.iter().nth(MAX_ENTITIES) {
        let error = Diagnostic::new(format!("there are more than {MAX_ENTITIES} entities")).with_code("limit");
        return Err(source.locate(name.span().start, error.with_cure("split the project")));
    }
    let written = entities.clone();
    for (name, entity) in entities.iter_mut() {
        if let DeValue::Table(table) = entity.get_mut() {
            *table = merged(&written, table, &mut vec![name.get_ref().to_string()], source)?;
        }
    }
    Ok(())
}

fn merged<'a>(all: &DeTable<'a>, own: &DeTable<'a>, chain: &mut Vec<String>, source: &Source) -> Result<DeTable<'a>> {
    let Some((base, offset)) = own.get("extends").and_then(text) else { return Ok(own.clone()) };
    let Some(DeValue::Table(inherited)) = all.get(base).map(Spanned::get_ref) else {
        return Err(source.locate(offset, unknown_name("entity", base, keys(all))));
    };
    let circular = chain.iter().any(|name| name == base);
    chain.push(base.to_owned());
    if circular {
        let error = Diagnostic::new(format!("an entity extends itself: {}", chain.join(" extends ")));
        return Err(source.locate(offset, error.with_cure("remove one of these `extends`")));
    }
    let mut table = merged(all, inherited, chain, source)?;
    table.remove("id");
    let dropped = own.get("without").and_then(|list| list.get_ref().as_array());
    for (path, offset) in dropped.into_iter().flatten().filter_map(text) {
        remove(&mut table, path).map_err(|error| source.locate(offset, error))?;
    }
    overlay(&mut table, own, false);
    Ok(table)
}

fn text<'a>(value: &'a Spanned<DeValue<'_>>) -> Option<(&'a str, usize)> {
    Some((value.get_ref().as_str()?, value.span().start))
}

fn keys<'a>(table: &'a DeTable<'_>) -> impl Iterator<Item = &'a str> + Clone {
    table.keys().map(|key| &**key.get_ref()).collect::<Vec<_>>().into_iter()
}

/// Names of bones and components hold dots too, so the whole path is tried as a key first.
fn remove(table: &mut DeTable<'_>, path: &str) -> Result<()> {
    if table.contains_key(path) {
        *table = std::mem::take(table).into_iter().filter(|(key, _)| key.get_ref() != path).collect();
        return Ok(());
    }
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match table.get_mut(first).map(Spanned::get_mut) {
        Some(DeValue::Table(inner)) => remove(inner, rest),
        _ => Err(unknown_name("inherited key", first, keys(table))),
    }
}

/// Tables merge key by key, and anything else is replaced. So is a state, since halves of two trees make no tree.
fn overlay<'a>(base: &mut DeTable<'a>, over: &DeTable<'a>, holds_states: bool) {
    for (key, value) in over {
        match (base.get_mut(&**key.get_ref()).map(Spanned::get_mut), value.get_ref()) {
            (Some(DeValue::Table(base)), DeValue::Table(over)) if !holds_states => {
                overlay(base, over, key.get_ref() == "states");
            }
            _ => drop(base.insert(key.clone(), value.clone())),
        }
    }
}
