//! Scripted changes of parameters.

use animc_core::limits::MAX_SECONDS;
use animc_core::{Diagnostic, Result, text};

use crate::{Graph, SLACK};

/// What a game would set, and when: a way to rehearse, bake or test a character.
///
/// As text, each line holds a time in seconds and any number of `NAME=VALUE`. Times never fall, the last is the end,
/// and `#` starts a comment.
///
/// ```text
/// 0.5  speed=1.2 attack=jab
/// 0.6  attack=none
/// 2    # the end
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timeline {
    changes: Vec<(f64, usize, f64)>,
    duration: f64,
}

impl Timeline {
    /// A timeline in which nothing changes.
    pub fn new(duration: f64) -> Self {
        Self { changes: Vec::new(), duration }
    }

    /// Reads the text form, with the parameters of `graph`.
    ///
    /// # Errors
    /// The first word that does not fit, with its line and column.
    pub fn parse(source: &str, graph: &Graph) -> Result<Self> {
        let mut timeline = Self::default();
        for line in source.split(['\n', '\r']) {
            let words = line.split('#').next().unwrap_or_default().split_whitespace();
            for (index, word) in words.enumerate() {
                let read = if index == 0 { timeline.read_time(word) } else { timeline.read_change(word, graph) };
                read.map_err(|error| error.at(text::place(source, word.as_ptr().addr() - source.as_ptr().addr())))?;
            }
        }
        Ok(timeline)
    }

    fn read_time(&mut self, word: &str) -> Result<()> {
        let time = word.parse().ok().filter(|time| (self.duration..=MAX_SECONDS).contains(time));
        self.duration = time.ok_or_else(|| {
            Diagnostic::new(format!("{word:?} is not a time from {} to {MAX_SECONDS} seconds", self.duration))
                .with_cure("start each line with its time, like 0.5, and keep the lines in order")
        })?;
        Ok(())
    }

    fn read_change(&mut self, word: &str, graph: &Graph) -> Result<()> {
        let refuse = |message: String, help: String| Diagnostic::new(message).with_cure(help);
        let (name, value) = word
            .split_once('=')
            .ok_or_else(|| refuse(format!("{word:?} sets nothing"), "write NAME=VALUE, with no spaces".into()))?;
        let index = graph.find_parameter(name).ok_or_else(|| {
            let known: Vec<&str> = graph.parameters.iter().map(|parameter| &parameter.name[..]).collect();
            refuse(format!("there is no parameter {name:?}"), format!("the parameters are {known:?}"))
        })?;
        let parameter = &graph.parameters[index];
        let value = parameter.parse(value).ok_or_else(|| {
            let choices: String = parameter.choices.iter().map(|choice| format!("{choice}, ")).collect();
            refuse(format!("{value:?} is no value of {name:?}"), format!("write {choices}a number like 0.5"))
        })?;
        self.changes.push((self.duration, index, value));
        Ok(())
    }

    /// Sets a parameter at the present end.
    pub fn set(&mut self, parameter: usize, value: f64) {
        self.changes.push((self.duration, parameter, value));
    }

    /// Moves the end later.
    pub fn wait(&mut self, seconds: f64) {
        self.duration += seconds;
    }

    /// The time of its end.
    pub fn duration(&self) -> f64 {
        self.duration
    }

    /// One item for each tick at `rate` a second, from time 0 until the end is reached: the seconds to advance (0 at
    /// first), and the pairs of a parameter and a value to set before that.
    pub fn ticks(&self, rate: f64) -> impl Iterator<Item = (f64, impl Iterator<Item = (usize, f64)>)> {
        let mut pending = &self.changes[..];
        (0..=((self.duration - SLACK) * rate).ceil() as u32).map(move |tick| {
            let due;
            (due, pending) =
                pending.split_at(pending.partition_point(|change| change.0 <= f64::from(tick) / rate + SLACK));
            (if tick == 0 { 0.0 } else { rate.recip() }, due.iter().map(|change| (change.1, change.2)))
        })
    }
}

#[cfg(test)]
mod tests {
    use animc_core::Place;

    use super::*;
    use crate::Parameter;

    fn graph() -> Graph {
        let attack = Parameter::choice("attack", vec!["none".into(), "jab".into()]);
        Graph::new(vec![Parameter::new("speed", 0.0, 2.0), attack], Vec::new())
    }

    #[test]
    fn changes_fall_on_the_first_tick_that_reaches_them() {
        let timeline =
            Timeline::parse("# start\r\n0 speed=1\r\n\r\n0.15\tattack=jab speed=2 # go\r\n0.3", &graph()).unwrap();
        let ticks: Vec<(f64, Vec<_>)> = timeline.ticks(10.0).map(|(step, changes)| (step, changes.collect())).collect();
        assert_eq!(ticks, [(0.0, vec![(0, 1.0)]), (0.1, vec![]), (0.1, vec![(1, 1.0), (0, 2.0)]), (0.1, vec![])]);
    }

    #[test]
    fn a_fault_is_placed_at_its_word() {
        for (text, column) in [("1\n0.5", 1), ("1\n2 sped=1", 3), ("1\n2  attack=kick", 4), ("1\n2 speed=0,5", 3)] {
            assert_eq!(Timeline::parse(text, &graph()).unwrap_err().place(), Some(&Place::Text { line: 2, column }));
        }
    }
}
