"""The table of export settings: each one's property, its flag of `animc convert`, and when it applies.

The properties, the panel, the command line and the wording of messages all come from this table.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from bpy.props import FloatProperty, IntProperty

from . import choices
from .field import Field, Rule, enum, listing, path, switch, text

NO_CLIP = "(none)"
ROLES = {
    "MOB": ("idle", "walk", "run", "attack", "hurt", "death", "swim", "fly"),
    "ITEM": ("hold", "use", "swing"),
}


def formats(*names: str) -> Rule:
    return lambda chosen: chosen.format in names


def is_converted(chosen: Any) -> bool:
    return bool(chosen.format != "DUMP")


def is_addon(chosen: Any) -> bool:
    """Whether the output is for Bedrock Edition itself."""
    return bool(chosen.format == "MCADDON" or (chosen.format == "BEDROCK" and chosen.profile == "NONE"))


def kind_of(chosen: Any) -> str:
    return str(chosen.kind) if is_addon(chosen) else "NONE"


def is_deployed(chosen: Any) -> bool:
    return bool(is_addon(chosen) and chosen.deploy)


def is_emotecraft(chosen: Any) -> bool:
    return bool(chosen.format == "BEDROCK" and chosen.profile == "EMOTECRAFT")


def is_emote(chosen: Any) -> bool:
    return kind_of(chosen) == "EMOTE" or is_emotecraft(chosen)


def has_model(chosen: Any) -> bool:
    """Whether the output holds cubes."""
    return bool(chosen.with_model) if chosen.format == "ANIMC" else is_converted(chosen) and not is_emote(chosen)


def has_size(chosen: Any) -> bool:
    return is_converted(chosen) and not is_emote(chosen)


def takes_rig(chosen: Any) -> bool:
    return is_converted(chosen) and not is_emotecraft(chosen)


def has_rig(chosen: Any) -> bool:
    return takes_rig(chosen) and bool(chosen.rig)


def has_given_rig(chosen: Any) -> bool:
    """A kind writes the rig's model too, so it has no geometry to choose."""
    return has_rig(chosen) and kind_of(chosen) == "NONE"


def has_own_bones(chosen: Any) -> bool:
    return chosen.format in ("BEDROCK", "MCADDON", "BBMODEL") and not (has_rig(chosen) or is_emote(chosen))


def takes_targets(chosen: Any) -> bool:
    return chosen.format in ("ANIMC", "GLB") or (is_addon(chosen) and kind_of(chosen) == "NONE")


def has_targets(chosen: Any) -> bool:
    return takes_targets(chosen) and bool(chosen.targets)


def can_meet_edits(chosen: Any) -> bool:
    return chosen.format in ("BEDROCK", "DATAPACK") or is_deployed(chosen) or has_targets(chosen)


is_lossy = formats("ANIMC", "BEDROCK", "MCADDON", "DATAPACK", "BBMODEL")
is_datapack = formats("DATAPACK")


def _role(kind: str, role: str) -> Field:
    field = text(f"role_{role}", role.title(), "role", "The clip for this role; empty to go by the clips' names")
    return replace(
        field,
        applies=lambda chosen: kind_of(chosen) == kind,
        words=lambda clip: [f"--role={role}={'' if clip == NO_CLIP else clip}"],
        placeholder="automatic",
    )


def _count(name: str, label: str, flag: str, description: str) -> Field:
    return Field(name, label, flag, IntProperty, {"description": f"{description}; 0 for the default", "min": 0})


MAIN = [
    enum("format", "Format", "to", choices.FORMATS).without_words(),
    enum("profile", "For", "profile", choices.PROFILES).when(formats("BEDROCK")),
    enum("kind", "Kind", "kind", choices.KINDS).when(is_addon),
    enum("temper", "Temper", "temper", choices.TEMPERS).when(lambda chosen: kind_of(chosen) == "MOB"),
    text("identifier", "Identifier", "name", "NAMESPACE:ID of the entity or pack; empty for one from the file's name")
    .like("namespace:name")
    .when(lambda chosen: formats("BEDROCK", "MCADDON", "DATAPACK", "BBMODEL")(chosen) or has_targets(chosen)),
    switch("deploy", "Deploy to the Game", "deploy", "Put the packs into the game's development folders").when(
        is_addon
    ),
]
OUTPUT = path("filepath", "Output", "output", "The file or folder to write").without_words()

# The exporter takes the first three itself.
CLIPS = [
    enum("scope", "Include", "selection", choices.SCOPES).without_words(),
    text("collection", "Collection", "collection", "The collection to export")
    .when(lambda chosen: bool(chosen.scope == "COLLECTION"))
    .without_words(),
    enum("clips_from", "Clips From", "clips-from", choices.SOURCES).without_words(),
    switch("strip_root_motion", "In Place", "strip-root-motion", "Take out the travel along the ground").when(
        is_converted
    ),
    text("root_bone", "Root Bone", "strip-root-motion", "The bone whose travel is taken out")
    .like("the one that travels")
    .when(lambda chosen: is_converted(chosen) and chosen.strip_root_motion),
]

SECTIONS = {
    "Roles": [_role(kind, role) for kind, roles in ROLES.items() for role in roles],
    "Size and Facing": [
        text("height", "Height", "height", "Scales the model to this height; empty to keep its size")
        .like("2m or 32px")
        .when(has_size),
        Field(
            "scale",
            "Scale",
            "scale",
            FloatProperty,
            {"description": "Multiplies every length", "default": 1.0, "min": 1e-6, "precision": 3},
        ).when(lambda chosen: has_size(chosen) and not chosen.height),
        replace(
            enum("facing", "Front", "facing", choices.FRONTS).when(is_converted),
            words=lambda front: [f"--facing={choices.GLTF_FRONTS[front]}"],
        ),
        switch("ground", "Stand on Origin", "ground", "Move the model so that its feet are on the origin").when(
            has_size
        ),
    ],
    "Model": [
        switch("with_model", "With Model", "with-model", "Keep the boxes and their texture").when(formats("ANIMC")),
        enum("look", "Look", "look", choices.LOOKS).when(has_model),
        _count("max_cubes", "Max Cubes", "max-cubes", "The most cubes in the model").when(has_model),
        _count("atlas_size", "Atlas Size", "atlas-size", "The most texels along a side, a power of two").when(
            has_model
        ),
        path("texture", "Texture", "texture", "An image for the meshes' UVs, in place of their own").when(has_model),
        listing("keep", "Keep Bones", "keep", "Nodes that get a bone though they move nothing visible")
        .like("ik_hand*; anchor")
        .when(has_own_bones),
        listing("targets", "Targets", "target", "Bones that a Molang script puts on a point: BONE or BONE=X,Y,Z")
        .like("hand.R=10,66,10")
        .when(takes_targets),
    ],
    "Another Rig": [
        path("rig", "Onto Rig", "rig", "What takes the clips: a .geo.json, another model, player or player-slim")
        .like("a file, or player")
        .when(takes_rig),
        text("rig_geometry", "Geometry", "rig-geometry", "Which geometry to animate, if the file holds several")
        .like("geometry.name")
        .when(has_given_rig),
        switch("rig_exact", "Exact Path", "rig-exact", "Keep the stance and the path through space on a geometry").when(
            has_given_rig
        ),
        listing("bone_map", "Bone Pairs", "map", "NODE=BONE, NODE= to leave one out, or a JSON file of such pairs")
        .like("arm.R=rightArm; tail=")
        .when(lambda chosen: has_rig(chosen) or is_emote(chosen)),
    ],
    "Pack": [
        text("game", "Game Version", "game", "Of Java Edition, from 1.21.4 on; empty for the pack's own, or the newest")
        .like("automatic")
        .when(is_datapack),
        enum("parts", "Parts", "parts", choices.PARTS).when(is_datapack),
        text("block", "Block", "block", "Draws every box as this block")
        .like("nearest in colour")
        .when(lambda chosen: is_datapack(chosen) and chosen.parts == "BLOCKS"),
        text("orbit_distance", "Orbit Distance", "orbit-distance", "From the model's middle to the orbit camera")
        .like("4m")
        .when(is_datapack),
        text("pack_version", "Pack Version", "pack-version", "Like 1.2.0; empty for one that goes up with each change")
        .like("automatic")
        .when(is_addon),
        replace(
            enum("on_edit", "Hand Edits", "force", choices.EDITS).when(can_meet_edits),
            words=lambda choice: ["--keep-edits" if choice == "KEEP" else "--force"],
        ),
    ],
    "Accuracy": [
        text("tolerance", "Tolerance", "tolerance", "The largest error allowed, like 1mm or 0.1px").when(is_lossy),
        text("shell", "Shell", "shell", "How far from each node the error is measured").like("10cm").when(is_lossy),
        enum("effort", "Effort", "effort", choices.EFFORTS).when(is_lossy),
        listing("node_tolerances", "Node Tolerances", "node-tolerance", "Other tolerances for some nodes: NAME=LENGTH")
        .like("sword*=0.1mm")
        .when(formats("ANIMC")),
        switch("open_loop", "Open Loop", "open-loop", "For clips that will be masked or mixed").when(formats("ANIMC")),
    ],
}

FIELDS = [*MAIN, OUTPUT, *CLIPS, *(field for section in SECTIONS.values() for field in section)]

ELSEWHERE = {
    "clip": "the list of clips",
    "loop": "an action's Cyclic Animation",
    "watch": "Export on Save",
}
"""The flags whose job something other than a field does, and what messages call that."""


def words_of(chosen: Any) -> list[str]:
    """The flags for the fields that apply."""
    words = [word for field in FIELDS for word in field.words_for(chosen)]
    # The bone is the value of the same flag, which may be given only once.
    return [word for word in words if not (chosen.root_bone and word == "--strip-root-motion")]
