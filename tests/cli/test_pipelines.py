"""The examples in the docs, run as their readers would."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import yaml
from cli_inputs import tree, write_glb

# The pages whose shell examples run as they stand, in order, beside a copy of the samples.
GUIDES = sorted(path.name for path in (Path(__file__).parents[2] / "docs/guides").iterdir())
RUNNABLE_PAGES = [
    "reference/commands.md",
    "reference/blockbench.md",
    *(pytest.param(f"guides/{name}", marks=[pytest.mark.blender] * (name == "blender.md")) for name in GUIDES),
]


@pytest.fixture
def examples(root):
    return lambda page, language: re.findall(
        rf"^```{language}\n(.*?)^```", (root / "docs" / page).read_text("utf-8"), re.M | re.S
    )


@pytest.fixture
def run(animc, tmp_path):
    """Runs a command in the test's folder with animc on PATH, and checks its exit status."""

    def run(*command, status=0, cwd=tmp_path, **variables):
        environment = {**os.environ, "ANIMC_BLENDER": sys.executable, **{k: str(v) for k, v in variables.items()}}
        environment["PATH"] = f"{animc.path.parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", timeout=600)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def assets(animc, tmp_path):
    """Fills `models` and `packs`, and gives the function that breaks a file of the pack."""
    animc("convert", write_glb(tmp_path / "models/a b.glb"), "--to", "bedrock", "-o", tmp_path / "packs/wave")
    (animation,) = (tmp_path / "packs/wave/animations").rglob("*.json")
    return lambda: animation.write_text(animation.read_text().replace(":", "", 1))


@pytest.mark.parametrize("page", RUNNABLE_PAGES)
def test_the_commands_of_a_page_run(run, root, samples, tmp_path, page):
    """A TOML block is saved under the name in its first line."""
    shutil.copytree(samples, tmp_path / "samples")
    script = ""
    for language, text in re.findall(
        r"^```(sh|toml)\n(.*?)^```", (root / "docs" / page).read_text("utf-8"), re.M | re.S
    ):
        script += text if language == "sh" else f"cat > {text.split()[1]} <<'END'\n{text}END\n"
    assert script.count("animc ") > 1
    run("bash", "-euxc", script)


@pytest.mark.blender
def test_the_commands_of_the_readme_run(run, root, samples, tmp_path):
    shutil.copytree(samples, tmp_path / "samples")
    commands = re.findall(r"^(?:animc|cargo run --release --) (.*)", (root / "README.md").read_text("utf-8"), re.M)
    commands = [f"animc {command}" for command in commands if "/" in command.split("#")[0] and "](" not in command]
    assert len(commands) > 5
    run("bash", "-euxc", "\n".join(commands))
    assert (tmp_path / "out/drake.mcaddon").is_file() and (tmp_path / "out/boxer.molang.json").is_file()


def test_every_link_of_the_manual_leads_to_a_file_and_a_heading(root):
    pages = [root / "README.md", root / "CHANGELOG.md", *root.glob("docs/**/*.md"), *root.glob("samples/*/*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!https:)([^)\s]+)\)", page.read_text("utf-8"))
    ]
    assert len(links) > 100

    def exists(page, link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not (anchor and target.is_file()):
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
        return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    assert [(page.name, link) for page, link in links if not exists(page, link)] == []


def test_the_action_downloads_its_release_and_marks_findings(run, examples, assets, animc, root, tmp_path):
    action = yaml.safe_load((root / "action.yml").read_text())
    used = yaml.safe_load(examples("reference/pipelines.md", "yaml")[0])["jobs"]["validate"]["steps"][-1]
    repository, ref = used["uses"].split("@")
    assert used["with"].keys() <= action["inputs"].keys()
    inputs = {name: spec["default"] for name, spec in action["inputs"].items()} | used["with"] | {"sarif": "out.sarif"}
    context = {f"inputs.{name}": "true" if value is True else value for name, value in inputs.items()}
    context |= {"github.action_repository": repository, "github.action_ref": ref}
    (step,) = action["runs"]["steps"]
    variables = {name: context[value.strip("${} ")] for name, value in step["env"].items()}

    release = tmp_path / "server" / repository / "releases/download" / ref / "animc-Linux-X64.tar.gz"
    release.parent.mkdir(parents=True)
    with tarfile.open(release, "w:gz", compresslevel=0) as archive:
        archive.add(animc.path, "animc")
    variables |= {"GITHUB_SERVER_URL": (tmp_path / "server").as_uri(), "GITHUB_ACTION_PATH": root}
    variables |= {"RUNNER_TEMP": tmp_path / "temp", "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64"}

    assert "::" not in run("bash", "-c", step["run"], **variables).stdout
    assets()
    marked = run("bash", "-c", step["run"], status=1, **variables).stdout
    assert re.search(r"^::error .*file=packs/wave/animations/.*line=2", marked, re.M), marked
    assert json.loads((tmp_path / "out.sarif").read_text())["runs"][0]["results"]


def test_the_hook_stops_a_broken_pack(run, examples, assets, root, tmp_path, tmp_path_factory):
    hooks = tmp_path_factory.mktemp("hooks")
    shutil.copy(root / ".pre-commit-hooks.yaml", hooks)
    run("git", "init", "--quiet", cwd=hooks)
    run("git", "add", ".", cwd=hooks)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Hooks", cwd=hooks)
    config = yaml.safe_load(examples("reference/pipelines.md", "yaml")[1])
    config["repos"][0] |= {"repo": str(hooks), "rev": run("git", "rev-parse", "HEAD", cwd=hooks).stdout.strip()}
    # The other hook differs only in building the wheel first.
    built, on_path = yaml.safe_load((hooks / ".pre-commit-hooks.yaml").read_text())
    assert {key for key in built if built[key] != on_path[key]} == {"id", "description", "language"}
    assert config["repos"][0]["hooks"][0]["id"] == built["id"]
    config["repos"][0]["hooks"][0]["id"] = on_path["id"]
    (tmp_path / ".pre-commit-config.yaml").write_text(yaml.safe_dump(config))

    def check(status):
        run("git", "add", ".")
        return run(sys.executable, "-m", "pre_commit", "run", status=status, PRE_COMMIT_HOME=hooks / "cache").stdout

    run("git", "init", "--quiet")
    assert "Passed" in check(0)
    assets()
    assert "packs/wave/animations" in check(1)


def test_the_regolith_filter_builds_into_the_working_packs(run, examples, animc, root, samples, tmp_path):
    config = json.loads(examples("reference/pipelines.md", "json")[0])["regolith"]
    (used,) = config["profiles"]["default"]["filters"]
    project, work = tmp_path / "project", tmp_path / "project/.regolith/tmp"
    shutil.copytree(root / "regolith/animc", project / "filters/animc")
    write_glb(project / "wave.glb")
    (project / "animc.toml").write_text('[entity.wave]\nsource = "wave.glb"\n')
    for pack in ("RP", "BP"):
        (work / pack).mkdir(parents=True)
        (work / pack / "manifest.json").write_text('{"format_version": 2}')
    script = [sys.executable, project / config["filterDefinitions"][used["filter"]]["script"]]

    for settings in ([], [json.dumps(used["settings"])]):
        assert run(*script, *settings, cwd=work, ROOT_DIR=project).stderr == ""
    assert {"/".join(name.split("/")[:2]) for name in tree(work)} >= {"RP/animations", "RP/entity", "BP/entities"}
    assert {path.name for path in project.iterdir()} == {".regolith", "filters", "wave.glb", "animc.toml"}
    assert "none.toml" in run(*script, '{"project": "none.toml"}', cwd=work, status=2, ROOT_DIR=project).stderr
    assert "unknown setting" in run(*script, '{"projekt": ""}', cwd=work, status=1, ROOT_DIR=project).stderr


def test_bash_completes_a_value(run):
    script = "source <(animc completions bash); COMP_WORDS=(animc convert --to mc); COMP_CWORD=3; _animc animc mc --to"
    assert run("bash", "-c", script + '; echo "${COMPREPLY[@]}"').stdout == "mcaddon\n"
