//! The traps of one animation's keys and events.

use std::collections::BTreeSet;

use animc_bedrock::files::{Animation, BoneTracks, Channel, ChannelKind, Key};
use animc_core::LoopMode;
use animc_files::json::{Problem, Span, decimal};

use super::fault;
use super::molang::Scanner;
use super::names::check_id;

/// Times are written to a few decimals, so this much past the length is still the end.
const ROUNDING: f64 = 1e-3;

pub(super) fn check(animation: &Animation, scanner: &mut Scanner<'_>) {
    let mut varying = BTreeSet::new();
    for text in animation.expressions() {
        if scanner.expression(text).is_some_and(|program| program.constant().is_none()) {
            varying.insert(text.span);
        }
    }
    animation
        .timeline
        .chunk_by(|a, b| a.time_span == b.time_span)
        .for_each(|entry| scanner.actions(entry.iter().map(|line| &line.value)));
    animation
        .particles
        .iter()
        .filter_map(|particle| particle.value.pre_effect_script.as_ref())
        .for_each(|text| scanner.foreign(text));

    let (problems, id, length) = (&mut *scanner.problems, &animation.id, animation.length());
    check_id(id, "animation.", problems);
    problems
        .extend(animation.empty_bones.map(|span| fault("empty-bones", span, format!("{id} has an empty \"bones\""))));
    if length == 0.0 && animation.looping == LoopMode::Once && animation.channels().next().is_some() {
        let message = format!("{id} has no length and does not loop, so it ends as it starts");
        problems.push(fault("zero-length", id.span, message));
    }
    for (time, span) in animation.event_times().filter(|_| length > 0.0) {
        if time > length || (time == length && animation.looping == LoopMode::Loop) {
            let message = format!("{id} lasts {length} s, so an event at {time} s never fires");
            problems.push(fault("event-never-fires", span, message));
        }
    }
    let (mut names, mut past_end) = (BTreeSet::new(), None);
    for bone in &animation.bones {
        if !names.insert(bone.name.to_lowercase()) {
            let message = format!("{id} lists the bone {} again in another case", bone.name);
            problems.push(fault("case-clash", bone.name.span, message));
        }
        check_neutral(animation, bone, problems);
        for channel in bone.channels.iter().filter(|channel| channel.keyed) {
            let keys = channel.sorted_keys();
            let subject = format!("the {} of {}", channel.kind.name(), bone.name);
            check_order(channel, &subject, problems);
            check_smoothing(animation, channel.kind, &keys, &varying, &subject, problems);
            // The first key after the end still steers the way there.
            let beyond = keys.iter().filter(|key| length > 0.0 && key.time > length + ROUNDING).nth(1);
            let beyond = keys.first().filter(|key| key.time < 0.0).or(beyond);
            past_end = past_end.or(beyond.map(|key| (key.time, key.time_span)));
        }
    }
    if let Some((time, span)) = past_end {
        let message = format!("{id} runs from 0 to {length} s, so its key at {time} s is never reached");
        problems.push(fault("key-out-of-range", span, message));
    }
}

fn check_order(channel: &Channel, subject: &str, problems: &mut Vec<Problem>) {
    let mut seen = BTreeSet::new();
    for key in channel.keys.iter().filter(|key| !seen.insert(key.time.to_bits())) {
        problems.push(fault("duplicate-key", key.time_span, format!("{subject} has two keys at {} s", key.time)));
    }
    if let Some([earlier, key]) = channel.keys.windows(2).find(|pair| pair[1].time < pair[0].time) {
        let message = format!("in {subject}, the key at {} s comes after the one at {} s", key.time, earlier.time);
        problems.push(fault("unsorted-keys", key.time_span, message));
    }
}

fn check_smoothing(
    animation: &Animation,
    kind: ChannelKind,
    keys: &[&Key],
    varying: &BTreeSet<Span>,
    subject: &str,
    problems: &mut Vec<Problem>,
) {
    let is_neutral = |key: &Key| key.post.as_numbers() == Some(kind.neutral());
    for (index, key) in keys.iter().enumerate() {
        if index > 0 && key.post_only && !keys[index - 1].smooth && !is_neutral(key) {
            let message =
                format!("{subject} heads for {} on its way to this key, which has no \"pre\"", kind.neutral().x);
            problems.push(fault("post-only-key", key.time_span, message));
        }
        // A smooth segment is worked out from the key before it to the second after it.
        let is_in_spline = keys[index.saturating_sub(2)..keys.len().min(index + 2)].iter().any(|other| other.smooth);
        if let Some(text) = key.molang().find(|text| is_in_spline && varying.contains(&text.span)) {
            let (code, place) = if key.smooth { ("smooth-molang", "in") } else { ("molang-near-smooth", "beside") };
            problems.push(fault(code, text.span, format!("{subject} has Molang {place} a catmullrom key")));
        }
    }
    if let [_, .., last] = keys {
        let stays = animation.looping == LoopMode::Hold || animation.length() > last.time + 0.05;
        if last.smooth && stays && !is_neutral(last) {
            let message =
                format!("{subject} ends on a catmullrom key at {} s, whose value does not hold", decimal(last.time, 4));
            problems.push(fault("smooth-last-key", last.time_span, message));
        }
    }
}

fn check_neutral(animation: &Animation, bone: &BoneTracks, problems: &mut Vec<Problem>) {
    let is_absent = |channel: &Channel| {
        !channel.keyed && channel.keys.iter().all(|key| key.post.as_numbers() == Some(channel.kind.neutral()))
    };
    let mut rotations = bone.channels.iter().filter(|channel| channel.kind == ChannelKind::Rotation);
    let lost = if animation.override_previous && !bone.channels.is_empty() && bone.channels.iter().all(is_absent) {
        "\"override_previous_animation\""
    } else if bone.relative_to_entity && rotations.all(is_absent) {
        "\"relative_to\""
    } else {
        return;
    };
    let message =
        format!("the game takes a channel that changes nothing for absent, so {lost} does nothing for {}", bone.name);
    problems.push(fault("neutral-channel", bone.name.span, message));
}
