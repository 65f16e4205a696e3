"""FBX files: spaces, takes, textures, and Mixamo's habits."""

import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from imports.fbx_text import HELD, Fbx
from pose_error import Glb

RED = (200, 30, 30)
# Each bone's parent and offset, in centimetres.
SPINE = {"Hips": (None, (0, 100, 0)), "Spine": ("Hips", (0, 30, 0)), "Neck": ("Spine", (0, 25, 0))}
SKELETON = {**SPINE, "Head": ("Neck", (0, 10, 0))}
for side, x in (("Left", 1), ("Right", -1)):
    SKELETON |= {
        f"{side}Arm": ("Spine", (20 * x, 18, 0)),
        f"{side}ForeArm": (f"{side}Arm", (28 * x, 0, 0)),
        f"{side}Hand": (f"{side}ForeArm", (26 * x, 0, 0)),
        f"{side}HandIndex1": (f"{side}Hand", (9 * x, 0, 0)),
        f"{side}UpLeg": ("Hips", (10 * x, -5, 0)),
        f"{side}Leg": (f"{side}UpLeg", (0, -45, 0)),
        f"{side}Foot": (f"{side}Leg", (0, -42, 0)),
        f"{side}ToeBase": (f"{side}Foot", (0, -6, 14)),
    }


def converted(animc, source, *flags):
    animc("convert", source, "-o", source.with_suffix(".glb"), *flags)
    return Glb(source.with_suffix(".glb"))


def places(glb, clip, name, *times):
    return glb.world(glb.clips[clip], np.array(times))[glb.names.index(name), :, :3, 3]


def mixamo(prefix, *, skinned=False, pose=None):
    fbx, bones, world = Fbx(), {None: 0}, {None: np.zeros(3)}
    for name, (parent, offset) in SKELETON.items():
        bones[name] = fbx.node(prefix + name, bones[parent], offset, (pose or {}).get(name, (0, 0, 0)))
        world[name] = world[parent] + offset
    if skinned:
        mesh = fbx.boxes(fbx.node("Body", kind="Mesh"), [world[name] for name in SKELETON], 2)
        fbx.skin(mesh, [(bones[name], world[name]) for name in SKELETON])
    fbx.keys(fbx.take("Take 001", 0, 3), bones["Hips"], "Lcl Translation", {0: (0, 100, 0), 3: (0, 100, 0)})
    return fbx, bones


def motion(path, prefix, bone, **options):
    fbx, bones = mixamo(prefix, **options)
    take = fbx.take("mixamo.com", 0, 1)
    fbx.keys(take, bones[bone], "Lcl Rotation", {0: (0, 0, 0), 1: (0, 30, 60)})
    fbx.keys(take, bones["Hips"], "Lcl Translation", {0: (0, 100, 0), 1: (0, 100, 50)})
    return fbx.write(path)


def test_units_and_axes_become_metres_with_y_up_and_no_scale(animc, tmp_path):
    fbx = Fbx(UpAxis=2, FrontAxis=1, FrontAxisSign=-1, UnitScaleFactor=2.54)
    base = fbx.node("base", at=(10, 0, 0))
    fbx.node("tip", base, (0, -20, 100))
    fbx.keys(fbx.take("slide", 0, 1), base, "Lcl Translation", {0: (10, 0, 0), 1: (10, 0, 50)})
    glb = converted(animc, fbx.write(tmp_path / "a.fbx"))
    assert places(glb, "slide", "tip", 0, 1) == pytest.approx(np.array([[10, 100, 20], [10, 150, 20]]) * 0.0254)
    assert not any("scale" in node for node in glb.nodes)


def test_sparse_euler_keys_turn_about_the_pivot_the_whole_way(animc, tmp_path):
    fbx = Fbx()
    wheel = fbx.node("wheel", kind="Null", RotationPivot=(100, 0, 0))
    fbx.keys(fbx.take("spin", 0, 8), wheel, "Lcl Rotation", {0: (0, 0, 0), 8: (0, 0, 720)})
    times = np.linspace(0, 8, 38)
    expected = np.stack([1 - np.cos(times * np.pi / 2), -np.sin(times * np.pi / 2), 0 * times], axis=1)
    assert places(converted(animc, fbx.write(tmp_path / "a.fbx")), "spin", "wheel", *times) == pytest.approx(
        expected, abs=1e-4
    )


def test_a_joint_that_ignores_its_parents_scale_is_only_moved_by_it(animc, tmp_path):
    fbx = Fbx()
    upper = fbx.node("upper")
    fbx.node("tip", fbx.node("lower", upper, (0, 100, 0), InheritType=2), (0, 100, 0))
    fbx.keys(fbx.take("grow", 0, 1), upper, "Lcl Scaling", {0: (1, 1, 1), 1: (3, 3, 3)})
    glb = converted(animc, fbx.write(tmp_path / "a.fbx"))
    assert places(glb, "grow", "tip", 0, 1)[:, 1] == pytest.approx([2, 4])


@pytest.mark.parametrize("start", [-2, 0, 5])
def test_a_take_starts_at_0_and_keeps_its_steps(animc, tmp_path, start):
    fbx = Fbx()
    box = fbx.node("box", kind="Mesh")
    fbx.boxes(box, [(0, 0, 0)], 10)
    take = fbx.take("Armature|hop", start, start + 1)
    fbx.keys(take, box, "Lcl Translation", {start - 1: (0, 0, 0), start + 3: (400, 0, 0)})
    fbx.keys(take, box, "Visibility", {start: (1,), start + 0.5: (0,), start + 1: (0,)}, HELD)
    fbx.take("empty", 0, 1)
    source = fbx.write(tmp_path / "a.fbx")
    assert [(clip["name"], clip["duration"]) for clip in animc.json("inspect", source)["clips"]] == [("hop", 1)]
    glb = converted(animc, source)
    assert places(glb, "hop", "box", 0, 1, 2)[:, 0] == pytest.approx([1, 2, 2])
    assert list(glb.visible(glb.clips["hop"], glb.names.index("box"), np.array([0.499, 0.501]))) == [1, 0]


@pytest.mark.parametrize(
    ("written", "stored", "flags", "warning"),
    [
        ("C:\\art\\skin.png", None, [], None),
        ("maps\\skin.png", "in/maps/skin.png", [], None),
        ("..\\..\\art\\skin.png", "in/skin.png", [], None),
        ("/home/artist/skin.png", "in/a.fbm/skin.png", [], None),
        ("../skin.png", "skin.png", [], "--allow-outside"),
        ("../skin.png", "skin.png", ["--allow-outside"], None),
        ("C:\\art\\skin.psd", "in/textures/skin.png", [], None),
        ("/home/artist/skin.png", "textures/skin.png", [], "--allow-outside"),
        ("/home/artist/skin.png", "textures/skin.png", ["--allow-outside"], None),
        ("skin.png", "elsewhere.png", [], "missing"),
    ],
)
def test_a_texture_is_embedded_or_inside_the_files_folder(animc, tmp_path, written, stored, flags, warning):
    png = io.BytesIO()
    Image.new("RGB", (4, 4), RED).save(png, "PNG")
    fbx = Fbx()
    box = fbx.node("box", kind="Mesh")
    fbx.boxes(box, [(0, 0, 0)], 25)
    fbx.material(box, (0, 0, 1), written, None if stored else png.getvalue())
    if stored:
        (tmp_path / stored).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / stored).write_bytes(png.getvalue())
    done = animc("convert", fbx.write(tmp_path / "in/a.fbx"), "--to", "bedrock", "-o", tmp_path / "out", *flags)
    atlas = Image.open(next((tmp_path / "out/textures").rglob("*.png"))).convert("RGBA")
    assert {colour[:3] for _, colour in atlas.getcolors() if colour[3]} == {(0, 0, 255) if warning else RED}
    assert warning in done.stderr if warning else "a texture is left out" not in done.stderr


def test_only_the_finest_level_of_detail_is_drawn(animc, tmp_path):
    fbx = Fbx()
    group = fbx.node("rock", kind="LodGroup")
    fbx.add("NodeAttribute", "rock", "LodGroup", "", group)
    for level, middles in enumerate([[(0, 0, 0), (0, 50, 0)], [(0, 25, 0)]]):
        fbx.boxes(fbx.node(f"rock_LOD{level}", group, kind="Mesh"), middles, 10)
    assert "2 cubes" in animc("inspect", fbx.write(tmp_path / "a.fbx")).stdout.splitlines()[0]


def test_a_mixamo_clip_is_named_after_its_file_and_rests_as_it_was_bound(animc, tmp_path):
    source = motion(tmp_path / "Slow Wave.fbx", "mixamorig:", "LeftLeg", skinned=True, pose={"LeftArm": (0, 0, -90)})
    glb = converted(animc, source)
    assert list(glb.clips) == ["Slow Wave"]
    assert places(glb, "Slow Wave", "mixamorig:LeftHand", 0)[0] == pytest.approx([0.2, 0.94, 0], abs=1e-6)
    assert glb.world({}, np.zeros(1))[glb.names.index("mixamorig:LeftHand"), 0, :3, 3] == pytest.approx([0.74, 1.48, 0])


@pytest.mark.parametrize(
    ("takes", "clips"),
    [(["Scene"], ["hop"]), (["Take 001", "Run"], ["Take 001", "Run"]), (["Scene|Run"], ["Run"])],
)
def test_only_a_lone_take_is_named_after_its_file(animc, tmp_path, takes, clips):
    fbx = Fbx()
    bone = fbx.node("bone")
    for name in takes:
        fbx.keys(fbx.take(name, 0, 1), bone, "Lcl Translation", {0: (0, 0, 0), 1: (9, 0, 0)})
    assert [clip["name"] for clip in animc.json("inspect", fbx.write(tmp_path / "hop.fbx"))["clips"]] == clips


def test_a_folder_of_skinless_clips_joins_one_character(animc, tmp_path):
    motions = tmp_path / "motions"
    hero = mixamo("mixamorig:", skinned=True)[0].write(tmp_path / "hero.fbx")
    clips = {
        "kick": ("mixamorig1:", "LeftLeg", {"LeftArm": (0, 0, -80), "RightLeg": (50, 0, 0)}),
        "point": ("mixamorig_", "RightHandIndex1", None),
    }
    for name, (prefix, bone, pose) in clips.items():
        motion(motions / f"{name}.fbx", prefix, bone, pose=pose)
    animc("convert", motions, "--rig", hero, "-o", tmp_path / "all.glb")
    joined, times = Glb(tmp_path / "all.glb"), np.linspace(0, 1, 5)
    assert list(joined.clips) == list(clips)
    for name, (prefix, _, _) in clips.items():
        animc("convert", motions / f"{name}.fbx", "-o", tmp_path / "alone.glb")
        alone = Glb(tmp_path / "alone.glb")
        played, wanted = (glb.world(glb.clips[name], times) for glb in (joined, alone))
        for bone in SKELETON:
            own, other = joined.names.index(f"mixamorig:{bone}"), alone.names.index(prefix + bone)
            assert played[own] == pytest.approx(wanted[other], abs=1e-5), (name, bone)

    (entry,) = animc.json("convert", motions, "--rig", hero, "--clip", "k*", "-o", tmp_path / "hero.mcaddon")[
        "conversions"
    ]
    assert entry["clips"] == 1
    assert any(name.endswith("hero.geo.json") for name in zipfile.ZipFile(tmp_path / "hero.mcaddon").namelist())
    assert "cannot go into the one file" in animc("convert", motions, "-o", tmp_path / "x.glb", status=2).stderr


def test_a_project_takes_the_only_clip_of_a_file_by_any_name(animc, tmp_path):
    mixamo("mixamorig:", skinned=True)[0].write(tmp_path / "hero.fbx")
    motion(tmp_path / "Roundhouse Kick.fbx", "mixamorig:", "LeftLeg")
    entity = '[entity.hero]\nsource = "hero.fbx"\nclips.kick.source = "Roundhouse Kick.fbx"\n'
    (tmp_path / "animc.toml").write_text(f'[output]\nanimc = "build"\n{entity}')
    animc("build", tmp_path)
    assert animc.json("inspect", tmp_path / "build/hero.animc")["clips"][-1]["name"] == "kick"


@pytest.mark.parametrize(("line_end", "encoding"), [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\n", "utf-16")])
def test_a_text_saved_another_way_gives_the_same_result(animc, tmp_path, line_end, encoding):
    source = motion(tmp_path / "a.fbx", "{;", "LeftLeg")
    converted(animc, source)
    clean = (tmp_path / "a.glb").read_bytes()
    source.write_bytes((source.read_text() + "; {\n").replace("\n", line_end).encode(encoding))
    converted(animc, source)
    assert (tmp_path / "a.glb").read_bytes() == clean


def test_a_file_that_is_cut_short_or_asks_for_too_much_is_refused(animc, tmp_path):
    whole = motion(tmp_path / "a.fbx", "", "LeftLeg").read_bytes()
    for length in (len(whole) // 2, whole.index(b"Connections"), len(whole) - 300):
        (tmp_path / "a.fbx").write_bytes(whole[:length])
        assert "cut short" in animc("inspect", tmp_path / "a.fbx", status=2).stderr
    fbx = Fbx()
    keys = {minute * 60: (0, 0, minute * 90) for minute in range(300)}
    take = fbx.take("long", 0, 18_000)
    for index in range(4):
        fbx.keys(take, fbx.node(f"wheel{index}"), "Lcl Rotation", keys)
    assert "shorter takes" in animc("inspect", fbx.write(tmp_path / "b.fbx"), status=2).stderr
