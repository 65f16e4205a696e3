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
    let has_kind = table.contains_key("kind") || own.contains_key("kind");
    let mut left = Vec::new();
    for item in dropped(own) {
        let Some((path, offset)) = text(item) else { continue };
        match remove(&mut table, path) {
            Err(_) if has_kind => left.push(item.clone()),
            result => result.map_err(|error| source.locate(offset, error))?,
        }
    }
    left.extend(dropped(&table).cloned());
    overlay(&mut table, own, false);
    // What the bases do not have is for the kind's keys to have.
    if let Some(DeValue::Array(list)) = table.get_mut("without").map(Spanned::get_mut).filter(|_| has_kind) {
        *list = left.into_iter().collect();
    }
    Ok(table)
}

/// Lays the entity `name` over `base`, whose values all get the place `offset`.
pub(super) fn underlay<'a>(
    document: &mut DeTable<'a>,
    name: &str,
    base: DeTable<'a>,
    offset: usize,
    source: &Source,
) -> Result<()> {
    let Some(DeValue::Table(entities)) = document.get_mut("entity").map(Spanned::get_mut) else { return Ok(()) };
    let Some(DeValue::Table(own)) = entities.get_mut(name).map(Spanned::get_mut) else { return Ok(()) };
    let mut table = placed_table(base, offset);
    for (path, offset) in dropped(own).filter_map(text) {
        remove(&mut table, path).map_err(|error| source.locate(offset, error))?;
    }
    // As for an entity of no kind, a component is replaced whole.
    if let Some(parts) = own.get("behavior").and_then(|behavior| behavior.get_ref().as_table()) {
        for (part, entries) in parts {
            for entry in entries.get_ref().as_table().into_iter().flat_map(keys) {
                remove(&mut table, &format!("behavior.{}.{entry}", part.get_ref())).ok();
            }
        }
    }
    overlay(&mut table, own, false);
    *own = table;
    Ok(())
}

fn placed_table(table: DeTable<'_>, offset: usize) -> DeTable<'_> {
    let entries = table.into_iter();
    entries.map(|(key, value)| (Spanned::new(offset..offset, key.into_inner()), placed(value, offset))).collect()
}

fn placed(value: Spanned<DeValue<'_>>, offset: usize) -> Spanned<DeValue<'_>> {
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(placed_table(table, offset)),
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(|item| placed(item, offset)).collect()),
        plain => plain,
    };
    Spanned::new(offset..offset, value)
}

fn dropped<'a, 'b>(table: &'a DeTable<'b>) -> impl Iterator<Item = &'a Spanned<DeValue<'b>>> {
    table.get("without").and_then(|list| list.get_ref().as_array()).into_iter().flatten()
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
