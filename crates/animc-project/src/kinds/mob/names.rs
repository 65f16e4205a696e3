//! What the clips of a mob are called in the files that people make and download.

use crate::kinds::roles::{Role, words_of};

/// A single pose, a change from one motion to another, or a motion in some other posture.
const ASIDE: &[&str] = &[
    "pose",
    "to",
    "start",
    "stop",
    "end",
    "enter",
    "exit",
    "jump",
    "land",
    "sit",
    "lie",
    "sleep",
    "crouch",
    "crawl",
    "climb",
    "block",
    "dodge",
    "reload",
    "turn",
    "get",
    "up",
    "wheelchair",
];
const SIDEWAYS: &[&str] = &["back", "backward", "bwd", "reverse", "strafe", "left", "right", "side", "sideways"];
const FIGHTING: &[&str] = &["attack", "shoot", "hit", "hurt", "damage", "death", "die", "dying", "dead"];
const OFF_THE_GROUND: &[&str] = &["swim", "fly", "flight", "fall"];
const GOING: &[&[&str]] = &[ASIDE, SIDEWAYS, FIGHTING, OFF_THE_GROUND, &["idle"]];

pub(in crate::kinds) const ROLES: &[Role] = &[
    Role {
        name: "idle",
        words: &["idle", "survey", "breathe", "stand", "wait", "rest", "look"],
        avoids: &[ASIDE, FIGHTING, OFF_THE_GROUND, &["walk", "run"]],
    },
    Role {
        name: "walk",
        words: &["walk", "trot", "move", "march", "slither", "waddle", "hop", "locomotion"],
        avoids: GOING,
    },
    Role { name: "run", words: &["run", "gallop", "sprint", "canter", "jog", "dash"], avoids: GOING },
    Role {
        name: "attack",
        words: &[
            "attack", "atk", "melee", "bite", "slash", "strike", "chop", "swing", "punch", "stab", "claw", "swipe",
            "headbutt", "smash", "slam", "sting", "peck", "hook", "jab", "kick",
        ],
        avoids: &[&["pose", "idle", "block", "ranged", "start", "end", "react", "hurt", "death", "get", "take"]],
    },
    Role {
        name: "hurt",
        words: &["hurt", "hit", "damage", "flinch", "pain", "gethit", "hitreact", "stagger", "impact", "ouch"],
        avoids: &[&["pose", "block", "attack", "death", "die", "walk", "run"]],
    },
    Role {
        name: "death",
        words: &["death", "die", "dying", "dead", "defeat", "faint", "knockout", "ko", "knockdown"],
        avoids: &[&["pose", "idle", "to", "up"]],
    },
    Role { name: "swim", words: &["swim", "paddle"], avoids: &[ASIDE, SIDEWAYS, FIGHTING] },
    Role {
        name: "fly",
        words: &["fly", "flight", "flap", "hover", "glide", "soar"],
        avoids: &[ASIDE, SIDEWAYS, FIGHTING],
    },
];

/// Whether a name is one that a tool gives, like `mixamo.com`, `Take 001` or `ArmatureAction.002`.
pub(super) fn tells_nothing(name: &str) -> bool {
    const PLAIN: [&str; 14] = [
        "mixamo",
        "com",
        "take",
        "armature",
        "action",
        "animation",
        "anim",
        "clip",
        "scene",
        "layer",
        "base",
        "default",
        "unreal",
        "motion",
    ];
    let is_plain = |word: &String| word.len() == 1 || word.parse::<u64>().is_ok() || PLAIN.contains(&word.as_str());
    words_of(name).iter().all(is_plain)
}
