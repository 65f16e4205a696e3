"""Random runs of `convert`, `build`, `molang --into` and a user's edits on one pair of packs."""

import json
import random

import pytest

from cli.cli_inputs import tree
from packs.pack_scenes import RECORD, project, put, repaint, robot, with_crlf

STEPS = 30


class User:
    """Edits the packs, and knows which bytes must never go."""

    def __init__(self, packs, rng):
        self.packs, self.rng, self.marks, self.pictures = packs, rng, [], {}

    def mark(self):
        self.marks.append(f"mine_{len(self.marks)}_")
        return self.marks[-1]

    def pick(self, pattern):
        return self.rng.choice(sorted(self.packs.rglob(pattern)) or [None])

    def add_file(self):
        folder = self.rng.choice(["RP/animations", "RP/animations/animc", "BP/scripts/animc"])
        name = self.rng.choice(["robot.animation", "one.animation", self.marks[-1] if self.marks else "x"])
        path = self.packs / folder / f"{name}.{'js' if 'scripts' in folder else 'json'}"
        if not path.exists():
            file = {"format_version": "1.8.0", "animations": {f"animation.{self.mark()}": {"loop": True}}}
            put(path, json.dumps(file))

    def comment(self):
        """Before any line of any text file, so inside animc's definitions and between them."""
        if path := self.pick(self.rng.choice(["*.json", "*.js"])):
            lines = path.read_bytes().splitlines(keepends=True)
            lines.insert(self.rng.randrange(len(lines) + 1) if len(lines) > 1 else 0, f"// {self.mark()}\n".encode())
            put(path, b"".join(lines))

    def paint(self):
        if path := self.pick("*.png"):
            self.pictures[path] = repaint(path).read_bytes()

    def check_out(self):
        with_crlf(self.packs)

    def spoil_record(self):
        if path := self.pick(RECORD):
            path.unlink() if self.rng.random() < 0.5 else put(path, path.read_bytes()[:40])

    def assert_nothing_is_gone(self):
        everything = b"".join(tree(self.packs).values())
        assert [mark for mark in self.marks if mark.encode() not in everything] == []
        assert all(path.read_bytes() == picture for path, picture in self.pictures.items())


def random_command(rng, folder, packs):
    source = {"reach": rng.choice([1, 2]), "paint": rng.choice([0, 0, 1])}
    keep = ["--keep-edits"] * (rng.random() < 0.3)
    match rng.choice(["convert", "build", "build", "molang"]):
        case "convert":
            clips = ["--clip", rng.choice("abc")] * (rng.random() < 0.5)
            return ["convert", robot(folder, **source), "--to", "bedrock", "-o", packs / "RP", *clips, *keep]
        case "build":
            name, entities = rng.choice([("a", ["one"]), ("a", ["one", "two"]), ("b", ["three"])])
            path = project(folder / name, entities, layers=name == "a" or rng.random() < 0.5, **source)
            return ["build", path, "--into", packs, *keep]
    point = rng.choice(["1,2,3", "property:demo:aim"])
    return ["molang", "target", packs, "--into", packs, "--entity", "demo:one", "--bone", "head", "--at", point]


@pytest.mark.parametrize("seed", range(8))
def test_no_byte_of_the_users_goes_and_the_packs_stay_valid(animc, tmp_path, seed):
    rng, packs = random.Random(seed), tmp_path / "packs"
    user, statuses = User(packs, rng), []
    animc("build", project(tmp_path / "a"), "--into", packs)
    for _ in range(STEPS):
        if rng.random() < 0.35:
            rng.choice([user.add_file, user.add_file, user.comment, user.paint, user.check_out, user.spoil_record])()
            continue
        before = tree(packs)
        done = animc(*random_command(rng, tmp_path, packs), status=None)
        statuses.append(done.returncode)
        if done.returncode:
            assert "--force" in done.stderr and tree(packs) == before, done.stderr
        user.assert_nothing_is_gone()
        animc("validate", packs)
    assert statuses.count(0) >= 3
