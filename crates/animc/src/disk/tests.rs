use animc_files::files_under;

use super::*;

fn folder(files: &[(&str, &str)], removed: &[&str]) -> Content {
    Content::Folder(Folder {
        files: files.iter().map(|&(name, text)| (name.to_owned(), text.into())).collect(),
        removed: removed.iter().map(|&name| name.to_owned()).collect(),
        ..Folder::default()
    })
}

fn write(inputs: &[PathBuf], path: &Path, content: Content) -> Result<()> {
    let mut changes = Changes::protecting(inputs);
    changes.put(path, content)?;
    changes.commit()
}

/// Every file under `root`, hidden ones too, as `name=text`.
fn listing(root: &Path) -> Vec<String> {
    let describe = |path: PathBuf| {
        let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        format!("{name}={}", fs::read_to_string(&path).unwrap())
    };
    files_under(root, |_| true).unwrap().into_iter().map(describe).collect()
}

#[test]
fn a_removed_file_takes_only_its_empty_folders_along() {
    let root = tempfile::tempdir().unwrap();
    let pack = root.path().join("deep/pack");
    write(&[], &pack, folder(&[("ours/old/a", "1"), ("ours/b", "2"), ("theirs", "3")], &[])).unwrap();
    let mut changes = Changes::default();
    changes.put(&pack, folder(&[("ours/b", "2"), ("ours/c", "4")], &["ours/old/a"])).unwrap();
    assert_eq!(changes.stale(), [pack.join("ours/c"), pack.join("ours/old/a")]);
    changes.commit().unwrap();
    assert_eq!(listing(&pack), ["ours/b=2", "ours/c=4", "theirs=3"]);
    assert!(!pack.join("ours/old").exists());
}

#[test]
fn one_file_that_cannot_be_written_stops_all() {
    let root = tempfile::tempdir().unwrap();
    write(&[], root.path(), folder(&[("a", "old"), ("z", "a file")], &[])).unwrap();
    let error = write(&[], root.path(), folder(&[("a", "new"), ("m/n", "new"), ("z/inner", "new")], &[])).unwrap_err();
    assert_eq!(error.code(), Some("io"));
    assert_eq!(listing(root.path()), ["a=old", "z=a file"]);
}

#[test]
fn no_name_leads_out_of_the_output() {
    let root = tempfile::tempdir().unwrap();
    for name in ["../x", "a/../../x", "/x", "a\\..\\x", "", "a//b", "."] {
        assert!(write(&[], &root.path().join("pack"), folder(&[(name, "")], &[])).is_err(), "{name}");
        assert!(write(&[], &root.path().join("pack"), folder(&[], &[name])).is_err(), "{name}");
    }
    assert!(listing(root.path()).is_empty());
}

#[test]
fn inputs_are_kept_however_their_path_is_spelled() {
    let root = tempfile::tempdir().unwrap();
    let pack = root.path().join("pack");
    write(&[], &pack, folder(&[("sub/a", "1")], &[])).unwrap();
    let (file, whole) = ([pack.join("sub/a")], [pack.clone()]);
    assert!(write(&file, &pack.join("sub/../sub/a"), Content::File("2".into())).is_err());
    assert!(write(&file, &pack, folder(&[], &["sub/a"])).is_err());
    assert!(write(&whole, &pack, folder(&[("sub/a", "2")], &[])).is_err());
    for text in ["first", "second"] {
        write(&whole, &pack.join("view.glb"), Content::File(text.into())).unwrap();
    }
    assert_eq!(listing(&pack), ["sub/a=1", "view.glb=second"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let root = tempfile::tempdir().unwrap();
    let (real, link) = (root.path().join("real"), root.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    write(&[], &link, Content::File("new".into())).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn side_outputs_drop_only_the_outputs_own_extension() {
    assert_eq!(beside(Path::new("out/a.b.ANIMC"), ".molang.json"), Path::new("out/a.b.molang.json"));
    assert_eq!(beside(Path::new("out/pack.v2/"), "_resources"), Path::new("out/pack.v2_resources"));
}
