"""An add-on as people write them: full of habits that the game accepts."""

import json


def manifest(digit, *kinds):
    header = {"name": "x", "uuid": f"{digit * 8}-AAAA-4111-8111-111111111111", "version": "1.0.0-beta"}
    modules = [
        {"type": kind, "uuid": f"{digit * 8}-2222-4222-8222-22222222222{index}", "version": [1, 0, 0]}
        for index, kind in enumerate(kinds)
    ]
    needs = [{"module_name": "@minecraft/server", "version": "2.0.0"}]
    header["min_engine_version"] = [1, 21, 0]
    return json.dumps({"format_version": 2, "header": header, "modules": modules, "dependencies": needs})


ENTITY = "My Pack RP/entity/mobs/crab.entity.json"
ANIMATION = "My Pack RP/animations/crab.json"
FILES = {
    "My Pack RP/manifest.json": "\ufeff" + manifest("a", "resources"),
    ENTITY: """// Crab, by me
{
\t"$schema": "./entity.schema.json", "format_version": "1.10",
\t"minecraft:client_entity": {"description": {
\t\t"identifier": "sea:crab", "_note": "a", "_note": "b",
\t\t"materials": {"Default": "entity_alphatest"},
\t\t"textures": {"default": "textures/entity/crab.png", "glow": "textures/entity/beacon_beam"},
\t\t"geometry": {"default": "geometry.Crab", "old": "geometry.crab.old", "hat": "geometry.crab_hat"},
\t\t"animations": {
\t\t\t"Walk": "animation.crab.walk", "look": "animation.common.look_at_target", /* vanilla's */
\t\t\t"main": "controller.animation.crab", "blink": "animation.crab.blink", "spin": "animation.crab.spin"
\t\t},
\t\t"sound_effects": {"step": "mob.spider.step", "snap": "sea.snap"},
\t\t"particle_effects": {"foam": "sea:foam", "love": "minecraft:heart_particle"},
\t\t"scripts": {
\t\t\t"scale": 1.2, "scalex": "1.0f",
\t\t\t"initialize": ["Variable.Size.x = 1;", ""],
\t\t\t"pre_animation": [
\t\t\t\t"v.pace = Math.Cos(Query.Modified_Distance_Moved * 38.17) / v.gliding_speed_value;
\t\t\t\t\tv.mood = q.is_baby ? 1 : q.is_angry ? 2 : 0;",
\t\t\t\t"v.age = (v.age ?? 0) + q.delta_time;; t.wet = q.is_in_water || q.is_baby && true;",
\t\t\t\t"v.red = q.property('sea:colour') == 'red' && t.wet;"
\t\t\t],
\t\t\t"animate": ["MAIN", {"look": true}, {"blink": 1}, {"spin": "v.cheer"}]
\t\t},
\t\t"render_controllers": ["controller.render.default", {"controller.render.crab": "v.red"}],
\t\t"spawn_egg": {"base_color": "#aa3311"}
\t}}
}""".replace("\n", "\r\n"),
    ANIMATION: """{"format_version": "1.8.0", "animations": {
    "animation.crab.walk": {"loop": true, "animation_length": 1, "anim_time_update": "q.modified_distance_moved",
        "sound_effects": {"0": [{"effect": "step"}, {"effect": "snap", "locator": "Claw"}]},
        "particle_effects": {"0.50": {"effect": "foam", "locator": "", "pre_effect_script": "v.big = v.emitter_age;"}},
        "timeline": {"0.0": "v.stepped = 1;", "0.5": ["v.stepped = 0;", "v.n = v.stepped;"]},
        "bones": {
            "LEG": {"rotation": ["v.pace * 40 - this", "0", -0.0], "scale": "v.size.x"},
            "hat": {"position": {"0": [0, 1e-1, 0], "0.0417": ["0.5"], "1": {"pre": 0, "post": [0, 0.1, 0]}}},
            "body": {}
        }},
    "animation.crab.blink": {"loop": true, "bones": {"leg": {
        "scale": {"0.0": 1, "1.0": {"pre": 1, "post": 0}, "1.2": {"pre": 0, "post": 1}, "2.0": 1},
        "position": {"0.0": 0, "1.05": 0, "1.06": [0, 12, 0], "1.1": 0}}}},
    "animation.crab.spin": {"loop": true, "bones": {"body": {"rotation": {"0.0": [0, 0, 0], "2.0": [0, -720, 0]}}}},
    "animation.player.crab_dance": {"animation_length": 2, "bones": {"rightArm": {"rotation": [0, 0, "v.free"]}}}}}""",
    "My Pack RP/animations/index.json": '{"files": [], "folders": []}',
    "My Pack RP/animations/pig.animation.json": "{}",
    "My Pack RP/animations/crab.json.bak": "{{{",
    "My Pack RP/animations/._crab.json": "\0\5\26\7",
    "My Pack RP/animation_controllers/crab.ac.json": """{"format_version": "1.10.0", "animation_controllers": {
    "controller.animation.crab": {"states": {
        "default": {"transitions": [{"Moving": "q.is_moving"}], "blend_transition": {"0.0": 1, "0.3": 0}},
        "moving": {"variables": {"gait": {"input": "q.ground_speed", "remap_curve": {"0.0": 0.2, "1.0": 0.7}}},
            "animations": [{"walk": "v.gait"}], "on_exit": ["v.mood = 0;"], "particle_effects": [{"effect": "love"}],
            "transitions": [{"default": "!q.is_moving && q.all_animations_finished"}]}}}}}""",
    "My Pack RP/render_controllers/crab.json": """{"format_version": "1.8.0", "render_controllers": {
    "controller.render.crab": {"arrays": {"geometries": {"Array.Shapes": ["Geometry.old", "geometry.HAT"]}},
        "geometry": "array.shapes[v.mood]", "materials": [{"*": "Material.default"}], "textures": ["Texture.glow"],
        "part_visibility": [{"*": true}, {"Le*": "!q.is_baby"}], "overlay_color": {"r": "this", "a": 0.5}}}}""",
    "My Pack RP/models/entity/crab.geo.json": """{"format_version": "1.12.0", "minecraft:geometry": [{
    "description": {"identifier": "geometry.crab", "texture_width": 64.0, "texture_height": 32.0,
        "visible_bounds_width": 2, "visible_bounds_height": 1.5, "visible_bounds_offset": [0, 0.25, 0]},
    "bones": [
        {"name": "leg", "parent": "Body", "locators": {"claw": {"offset": [4, 1, 0]}},
            "cubes": [{"origin": [3, 0, 0], "size": [3, 0, -1], "uv": {"up": {"uv": [0, 0], "uv_size": [-3, 1]}}}]},
        {"name": "body", "parent": "", "cubes": [{"origin": [-3, 1, -3], "size": [6, 3, 6]}]}]}]}""",
    "My Pack RP/models/mobs.json": """{"format_version": "1.8.0",
    "geometry.crab.old": {"texturewidth": 64, "bones": [{"name": "body", "neverRender": true}]},
    "geometry.crab_hat:geometry.crab.old": {"bones": [{"name": "hat", "parent": "body", "reset": true}]},
    "geometry.crab_person:geometry.humanoid": {"bones": [{"name": "claw", "parent": "rightArm"}]}}""",
    "My Pack RP/models/blocks/tall.geo.json": """{"format_version": "1.21.0", "minecraft:geometry": [{
    "description": {"identifier": "geometry.tall", "visible_bounds_width": 1, "visible_bounds_height": 1},
    "item_display_transforms": {}, "bones": [{"name": "bb_main", "cubes": [{"size": [16, 30, 16]}]}]}]}""",
    "My Pack RP/particles/foam.json": '{"particle_effect": {"description": {"identifier": "sea:foam"}}}',
    "My Pack RP/sounds/sound_definitions.json": '{"sea.snap": {"sounds": ["sounds/snap"]}}',
    "My Pack RP/textures/entity/crab.png": "",
    "My Pack RP/texts/languages.json": '["en_US"]',
    "My Pack RP/ui/hud.json": '{"namespace": "hud", "animations": {"fade": {"anim_type": "alpha"}}}',
    "My Pack RP/subpacks/low/animations/crab.json": """{"format_version": "1.8.0",
    "animations": {"animation.crab.spin": {"loop": true}}}""",
    "My Pack BP/manifest.json": manifest("b", "data", "script"),
    "My Pack BP/entities/crab.json": """{"format_version": "1.21.0", "minecraft:entity": {"description": {
    "identifier": "sea:crab", "animations": {"timer": "animation.crab.walk"}, "scripts": {"animate": ["timer"]},
    "properties": {"sea:colour": {"type": "enum", "values": ["red", "blue"], "client_sync": true,
        "default": "math.random(0, 1) < 0.5 ? 'red' : 'blue'"}}}, "components": {}}}""",
    "My Pack BP/animations/crab.json": """{"format_version": "1.10.0", "animations": {"animation.crab.walk": {
    "loop": true, "animation_length": 5, "timeline": {"0.0": ["/say 100% {crab", "@s sea:rest", "v.n = 1;"]}}}}""",
    "My Pack BP/functions/cheer.mcfunction": 'playanimation @s animation.crab.spin a 0 "v.cheer = 1; return 1;"',
    "skins/manifest.json": manifest("c", "skin_pack"),
    "skins/skins.json": '{"skins": []}',
    "skins/geometry.json": '{"format_version": "1.8.0", "geometry.skin": {"bones": [{"name": "head"}]}}',
    "mod/crab.animation.json": """{"format_version": "1.8.0", "geckolib_format_version": 2, "animations": {"Walk": {
    "timeline": {"0.1": "snap;"}, "bones": {"leg": {"rotation": {"0.0": {"vector": [0, "2^2", 0]}}}}}}}""",
    "package.json": '{"name": "crab", "name": "twice"}',
    "tsconfig.json": '{"compilerOptions": {"strict": true,},}',
    "node_modules/x/animations/broken.json": "{",
}


def write(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder
