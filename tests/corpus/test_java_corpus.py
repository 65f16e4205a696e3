"""The Java and Rust players on real files."""

from java_library.jvm import AGREEMENT, compare_players


def test_the_players_agree_on_every_corpus_file(animc, java, corpus, tmp_path):
    sources = [path for kind in ("authored", "mocap", "conformance") for path in (corpus / kind).glob("*.glb")]
    sources += [*(corpus / "edge").glob("valid_*.glb"), *(corpus.parent / "blender").glob("*.scene.glb")]
    animc("convert", *sources, "-o", tmp_path)
    files = sorted(tmp_path.glob("*.animc"))
    assert len(files) == len(sources) > 50
    gaps = {path.name: report["gap"] for path, report in zip(files, compare_players(java, files, samples=5))}
    assert not {name: gap for name, gap in gaps.items() if not gap <= AGREEMENT}
