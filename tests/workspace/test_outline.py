from tests.workspace.folders import Project
from workbench.workspace.snapshotting.outline import listings, outline


def test_a_small_project_is_listed_whole_with_what_is_left_out_on_purpose(tmp_path):
    project = Project(tmp_path, large_file_bytes=5)
    assert outline(listings(project.objects), project.take(), 100) == "(empty)"
    (project.root / "link").symlink_to("src")
    tree = project.take({".git/HEAD": "", ".venv/a": "", "big": "123456", "src/a.py": "", "two\nlines": ""})
    assert outline(listings(project.objects), tree, 1000).splitlines() == [
        ".git/ (repository data, not listed)",
        ".venv/ (rebuildable, not listed)",
        "big (large, not stored)",
        "link -> src",
        "src/",
        "  a.py",
        "two\\nlines",
    ]


def test_shallow_entries_come_first_and_every_gap_is_counted(tmp_path):
    project = Project(tmp_path)
    tree = project.take({"a/b/a_long_name.py": "", "a/b/another_name.py": "", "z.py": ""})
    assert outline(listings(project.objects), tree, 30) == "a/\n  b/\n    … 2 more\nz.py"
    assert all(len(outline(listings(project.objects), tree, limit)) <= limit for limit in range(80))


def test_a_folder_of_data_hides_no_sources(tmp_path):
    project = Project(tmp_path)
    text = outline(
        listings(project.objects), project.take({f"data/{n}.csv": "" for n in range(200)} | {"src/app/a.py": ""}), 600
    )
    assert text.endswith(f"  … {200 - text.count('.csv')} more\nsrc/\n  app/\n    a.py")
