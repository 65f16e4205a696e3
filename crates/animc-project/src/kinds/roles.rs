//! Matches clips to roles by the words in their names.
//!
//! A name is split into lower-case words at punctuation, digits and changes of case, so `Armature|TRex_Walk.001` is
//! `armature t rex walk 001`. A clip may take a role if it has one of the role's words and none that the role avoids.
//! Of those, the one with the role's earliest word wins, then the one with the fewest other words, then the first.

use std::collections::BTreeSet;

use animc_core::{Clip, Diagnostic, Result};
use animc_files::Pattern;

use crate::config::{Name, Table};

/// One row of a kind's table. Earlier rows choose first.
#[derive(Debug)]
pub(super) struct Role {
    pub name: &'static str,
    /// The best first. Each also stands for its forms in -s, -ed and -ing.
    pub words: &'static [&'static str],
    /// Lists of words that rule a clip out.
    pub avoids: &'static [&'static [&'static str]],
}

/// The clip of each role.
#[derive(Debug)]
pub(super) struct Cast {
    table: &'static [Role],
    clips: Vec<Option<usize>>,
    /// For each role, whether the user chose its clip, or that it has none.
    is_given: Vec<bool>,
}

impl Cast {
    /// The roles in `given` get the clip named there, or none for "". An error comes with its offset in the project.
    pub fn new(table: &'static [Role], clips: &[Clip], given: &Table<Name>) -> Result<Self, (usize, Diagnostic)> {
        let names: Vec<String> = clips.iter().map(|clip| clip.name.clone()).collect();
        let mut cast = Self { table, clips: vec![None; table.len()], is_given: vec![false; table.len()] };
        for (index, role) in table.iter().enumerate() {
            let Some((_, wanted)) = given.iter().find(|(name, _)| name.as_str() == role.name) else { continue };
            cast.is_given[index] = true;
            if !wanted.is_empty() {
                cast.clips[index] = Some(find(wanted, &names).map_err(|error| (wanted.offset, error))?);
            }
        }
        let words = telling_words(&names, table);
        for (index, role) in table.iter().enumerate().filter(|(index, _)| !cast.is_given[*index]) {
            let free = (0..clips.len()).filter(|clip| !cast.clips.contains(&Some(*clip)));
            let best = free.filter_map(|clip| Some((role.rank(&words[clip])?, clip))).min();
            cast.clips[index] = best.map(|(_, clip)| clip);
        }
        Ok(cast)
    }

    pub fn get(&self, role: &str) -> Option<usize> {
        self.filled().find(|(name, _)| *name == role).map(|(_, clip)| clip)
    }

    /// Gives a clip to a role that names and the user have left open. Says whether it did.
    pub fn offer(&mut self, role: &str, clip: usize) -> bool {
        let index = self.table.iter().position(|own| own.name == role);
        let open = index.filter(|&index| !self.is_given[index] && self.clips[index].is_none());
        open.map(|index| self.clips[index] = Some(clip)).is_some()
    }

    /// Gives a role this clip, whatever it has.
    pub fn replace(&mut self, role: &str, clip: usize) {
        for (_, own) in self.table.iter().zip(&mut self.clips).filter(|(own, _)| own.name == role) {
            *own = Some(clip);
        }
    }

    /// Whether any clip got its role by its name.
    pub fn is_named(&self) -> bool {
        self.clips.iter().zip(&self.is_given).any(|(clip, is_given)| clip.is_some() && !is_given)
    }

    /// Each role that has a clip, in the table's order.
    pub fn filled(&self) -> impl Iterator<Item = (&'static str, usize)> {
        self.table.iter().zip(&self.clips).filter_map(|(role, clip)| Some((role.name, (*clip)?)))
    }
}

impl Role {
    /// Lower is better.
    fn rank(&self, words: &[String]) -> Option<[usize; 3]> {
        let has = |stem: &&str| words.iter().any(|word| is_form_of(word, stem));
        if self.avoids.iter().any(|list| list.iter().any(has)) {
            return None;
        }
        let best = self.words.iter().position(has)?;
        let others = words.iter().filter(|word| !self.knows(word));
        // `Idle_2` and `Death_B` are takes of one motion, where `Idle_Eating` is another motion.
        let is_take = |word: &&String| word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit());
        let takes = others.clone().filter(is_take).count();
        Some([best, others.count() - takes, takes.min(1)])
    }

    fn knows(&self, word: &str) -> bool {
        self.words.iter().any(|stem| is_form_of(word, stem))
    }
}

fn is_form_of(word: &str, stem: &str) -> bool {
    let endings = ["", "s", "es", "d", "ed", "ing", "cycle", "loop", "anim"];
    let is_doubled = |rest: &str| rest.strip_suffix("ing").is_some_and(|last| last.len() == 1 && stem.ends_with(last));
    word.strip_prefix(stem).is_some_and(|rest| endings.contains(&rest) || is_doubled(rest))
        || stem.strip_suffix('e').is_some_and(|short| word.strip_prefix(short) == Some("ing"))
}

pub(super) fn words_of(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |before| letters[before]);
        let is_before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let is_capital = letter.is_uppercase() && (before.is_lowercase() || is_before_lower);
        if !letter.is_alphanumeric() || is_capital || letter.is_numeric() != before.is_numeric() {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The words of each name, less those that all start with: a `Fly_Walk` beside a `Fly_Idle` is the walk of a fly.
fn telling_words(names: &[String], table: &[Role]) -> Vec<Vec<String>> {
    let mut all: Vec<Vec<String>> = names.iter().map(|name| words_of(name)).collect();
    let has_role = |words: &[String]| words.iter().any(|word| table.iter().any(|role| role.knows(word)));
    while all.len() > 1 && all.iter().all(|words| words.len() > 1 && words[0] == all[0][0]) {
        // `Walk_A` and `Walk_B` are still walks.
        if !all.iter().any(|words| has_role(&words[1..])) {
            break;
        }
        all.iter_mut().for_each(|words| drop(words.remove(0)));
    }
    all
}

/// The clip of this name; else the one whose name ends in these words, or matches this pattern.
fn find(wanted: &str, names: &[String]) -> Result<usize> {
    if let Some(exact) = names.iter().position(|name| name == wanted) {
        return Ok(exact);
    }
    let words = words_of(wanted);
    let is_plain = !words.is_empty() && !wanted.contains(['*', '?']);
    let mut found: Vec<usize> =
        (0..names.len()).filter(|&clip| is_plain && words_of(&names[clip]).ends_with(&words)).collect();
    let is_whole = |clip: &usize| names[*clip].rsplit('|').next().is_some_and(|last| words_of(last) == words);
    if found.iter().any(is_whole) {
        found.retain(is_whole);
    } else if found.is_empty() {
        found = Pattern::new(wanted).select(names, "clip")?;
    }
    if let [only] = found[..] {
        return Ok(only);
    }
    let listed: Vec<&str> = found.iter().take(8).map(|&clip| names[clip].as_str()).collect();
    let message = format!("{wanted:?} could mean {} clips: {}", found.len(), listed.join(", "));
    Err(Diagnostic::new(message).with_cure("give the whole name of one"))
}

/// Gives a name of its own to each clip that has none, or has an earlier one's.
pub(super) fn name_clips(clips: &mut [Clip]) {
    let all: BTreeSet<String> = clips.iter().map(|clip| clip.name.clone()).collect();
    let mut taken = BTreeSet::from([String::new()]);
    for (index, clip) in clips.iter_mut().enumerate() {
        if !taken.insert(clip.name.clone()) {
            let stem = if clip.name.is_empty() { "clip" } else { &clip.name };
            let mut numbered = (index..).map(|number| format!("{stem}_{number}"));
            clip.name = numbered.find(|name| !all.contains(name) && taken.insert(name.clone())).unwrap_or_default();
        }
    }
}
