import json
import random
from concurrent.futures import ThreadPoolExecutor
from importlib.util import decode_source

import pytest
from lms import (
    LAYOUTS,
    ODDITIES,
    in_a_tarball,
    in_enclosing_folders,
    in_the_notebook,
    named_by_number,
    notebook,
    saved_as_text,
    tarred,
    under,
    with_browser_suffixes,
    with_upload_suffixes,
    write_download,
    write_files,
    zip_in_a_zip,
    zipped,
    zipped_on_a_mac,
)
from support import ANSWERS, SOLUTIONS

from gptkata.grader.engine.kata import core_track
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom.intake import HandIn, read_download
from gptkata.grader.modes.practice import notebook as kits_notebook
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Student

CLEAN = {name: text.encode() for name, text in SOLUTIONS.items()}
STEP3 = "step3_attention.py"
WITHOUT_STEP3 = {name: content for name, content in CLEAN.items() if name != STEP3}
WITH_HELPERS = {path.name: path.read_bytes() for path in (ANSWERS / "right" / "over_engineer").glob("*.py")}


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_oddity_in_every_layout_gives_the_clean_submission(tmp_path, layout, packed):
    clean = WITH_HELPERS if packed else CLEAN
    expected = Submission.read(write_files(tmp_path / "clean", clean), core_track())
    students = [(str(100 + n), f"Zoë Example{n // 2}", odd(clean)) for n, odd in enumerate(ODDITIES)]
    with read_download(write_download(tmp_path, layout, students, packed), core_track()) as download:
        assert [hand_in.student.id for hand_in in download.hand_ins] == [id for id, _, _ in students]
        assert download.strays == []
        for hand_in, odd in zip(download.hand_ins, ODDITIES, strict=True):
            work = hand_in.open()
            assert work.submission == expected, odd.__name__
            assert work.sources.keys() == expected.files.keys()
            doubtful = odd.__name__ in ("freely_renamed", "with_an_older_copy")
            assert any(flag.needs_attention for flag in work.flags) == doubtful, (odd.__name__, work.flags)


def graded(path, ignore=None):
    with read_download(path, core_track(), ignore) as download:
        return download, {hand_in.student.id: hand_in.open() for hand_in in download.hand_ins}


def one(tmp_path, files):
    """The work of a student with these files, in a class."""
    return graded(write_download(tmp_path, "folders", [("1", "A", files), ("2", "B", CLEAN)]))[1]["1"]


def attention(work):
    return [flag.kind for flag in work.flags if flag.needs_attention]


def version(mark):
    return CLEAN[STEP3] + f"version = {mark!r}\n".encode()


NOTHING_TO_GRADE = [
    ({"report.pdf": b"%PDF"}, "report.pdf"),
    ({"model.pt": b"weights"}, "model.pt"),
    ({".hidden.py": b"x = 1"}, "No assigned file"),
    ({".git/HEAD": b"ref"}, "No assigned file"),
    ({"empty.zip": zipped({})}, "No assigned file"),
    ({"work.rar": b"Rar!\x1a\7\0"}, "RAR or 7z"),
    ({"work.zip": zipped(CLEAN)[:-200]}, "damaged"),
    ({"work.ipynb": b"{"}, "not a Jupyter notebook"),
    ({"work.ipynb": notebook(["print(1)"])}, "no `%%kata` cell"),
    ({STEP3: rb"{\rtf1 class Attention}"}, "not a plain text file"),
    ({STEP3: b"#" * 300_000}, "256 KB"),
]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_student_with_nothing_to_grade_is_listed_with_the_reason(tmp_path, layout, packed):
    hand_ins = [files for files, _ in NOTHING_TO_GRADE] + [CLEAN]
    students = [(str(100 + n), f"Student {n}", files) for n, files in enumerate(hand_ins)]
    *works, last = graded(write_download(tmp_path, layout, students, packed))[1].values()
    assert last.submission.files == CLEAN and last.flags == []
    for work, (_, reason) in zip(works, NOTHING_TO_GRADE, strict=True):
        assert work.submission is None
        assert any(reason in flag.text and flag.needs_attention for flag in work.flags), work.flags


NAMES = ["李 雷", "Zoë O'Example-Ünal", ". Mononym", "Иван Пример", "A B", "A B", "=1+1 <b>x", "Team 2 3", "Ex Bin"]
WRAPPINGS = [in_enclosing_folders, zip_in_a_zip, in_a_tarball, zipped_on_a_mac, dict]
RENAMINGS = [with_upload_suffixes, with_browser_suffixes, saved_as_text, named_by_number, in_the_notebook, dict]


@pytest.mark.parametrize("seed", range(21))
def test_everyone_in_a_random_class_gets_their_own_files(tmp_path, seed):
    rng = random.Random(seed)
    ids = sorted(rng.sample(range(1000, 100_000), rng.randint(2, 12)))
    own = {str(id): {name: content + b"owner = %d\n" % id for name, content in CLEAN.items()} for id in ids}
    students = [
        (id, rng.choice(NAMES), rng.choice(WRAPPINGS)(rng.choice(RENAMINGS)(files))) for id, files in own.items()
    ]
    rng.shuffle(students)
    download, works = graded(write_download(tmp_path, LAYOUTS[seed % len(LAYOUTS)], students, rng.random() < 0.5))
    assert {id: work.submission.files for id, work in works.items()} == own
    assert list(works) == list(own) and download.strays == []
    assert not any(map(attention, works.values()))


@pytest.mark.parametrize("odd", [dict, *ODDITIES], ids=lambda odd: odd.__name__)
def test_a_single_submission_is_one_student(tmp_path, odd):
    files = odd(CLEAN)
    packed = write_files(tmp_path, {"zoe.zip": zipped(files)}) / "zoe.zip"
    for path in [packed, write_files(tmp_path / "zoe", files)]:
        download, works = graded(path)
        assert download.layout == "one submission"
        assert [work.submission.files for work in works.values()] == [CLEAN]
    assert graded(packed)[0].hand_ins[0].student.id == "zoe"


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        (STEP3, f"old/{STEP3}"),
        (f"a/b/{STEP3}", f"backup/{STEP3}"),
        (f"src/{STEP3}", "step3.py"),
        ("attention.py", "mine.py"),
        (STEP3, f"src/{STEP3}"),
        (STEP3, "step3_attention (2).py"),
        ("step3_attention-10.py", "step3_attention-9.py"),
        (f"attempt 2/{STEP3}", f"attempt 1/{STEP3}"),
    ],
)
def test_the_stated_rule_chooses_between_two_files_and_flags_it(tmp_path, winner, loser):
    work = one(tmp_path, WITHOUT_STEP3 | {winner: version("winner"), loser: version("loser")})
    assert work.submission.files[STEP3] == version("winner")
    assert any(flag.needs_attention and f"1/{winner} was graded, not 1/{loser}" in flag.text for flag in work.flags)


def test_identical_copies_need_no_attention(tmp_path):
    assert one(tmp_path, CLEAN | {f"copy/{STEP3}": CLEAN[STEP3].replace(b"\n", b"\r\n")}).flags == []


def test_the_kits_solutions_never_earn_marks_unnoticed(tmp_path):
    stubs = {kata.file: kata.stub.read_bytes() for kata in core_track()}
    beside = under("exercises/", stubs) | under("solutions/", CLEAN)
    assert "ambiguous" in attention(one(tmp_path / "beside", beside))
    whole_kit = one(tmp_path / "kit", beside | {"grader/__init__.py": b""})
    assert whole_kit.submission.files == stubs and attention(whole_kit) == ["untouched"]


def test_a_missing_step_is_named_beside_what_was_not_recognised(tmp_path):
    work = one(tmp_path, WITHOUT_STEP3 | {"third.docx": b""})
    assert work.submission.files == WITHOUT_STEP3
    assert [flag.text for flag in work.flags] == [f"Not found: {STEP3}. Handed in but not recognised: 1/third.docx."]


def test_work_beside_a_virtual_environments_own_folders_is_found(tmp_path):
    files = under("exercises/", CLEAN) | {"pyvenv.cfg": b"", f"Lib/{STEP3}": b"decoy = 1\n"}
    work = one(tmp_path, files)
    assert (work.submission.files, work.flags) == (CLEAN, [])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("comment", ["é", "Zoë’s café – ½ × naïve", "größer als €5"])
def test_source_means_the_same_however_it_was_saved(tmp_path, encoding, comment):
    texts = {name: f"NOTE = '{comment}'\n{text}" for name, text in SOLUTIONS.items()}
    work = one(tmp_path, {name: text.encode(encoding) for name, text in texts.items()})
    assert {name: decode_source(content) for name, content in work.submission.files.items()} == texts
    assert attention(work) == []


def test_canvas_names_give_the_id_lateness_and_the_latest_upload(tmp_path):
    files = {
        f"examplezoë_LATE_4021_99310_{STEP3}": version("first"),
        "examplezoë_LATE_4021_99377_step3_attention-1.py": version("second"),
        "team_2_4022_99311_step3_1_2_attention.py": version("group"),
        f"anon_Xk3pQ_99312_{STEP3}": version("anonymous"),
        "onestudent_4023_link.html": b"<a>",
        "notes.docx": b"",
    }
    download, works = graded(write_files(tmp_path, files))
    students = [(h.student.id, h.student.name, h.student.marked_late) for h in download.hand_ins]
    assert students == [
        ("4021", "examplezoë", True),
        ("4022", "team_2", False),
        ("4023", "onestudent", False),
        ("Xk3pQ", "anon_Xk3pQ", False),
    ]
    chosen = [work.submission and work.submission.files[STEP3] for work in works.values()]
    assert chosen == [version("second"), version("group"), None, version("anonymous")]
    assert [(flag.text, flag.needs_attention) for flag in download.strays] == [
        ("notes.docx belongs to no student, and was not graded.", True)
    ]


def test_blackboard_uses_the_last_attempt_that_has_files(tmp_path):
    def attempt(user, day, files):
        stem = f"GPT_1_{user}_attempt_2026-03-0{day}-09-30-00"
        return {f"{stem}.txt": f"Name: Zoë Example ({user})\n".encode()} | under(f"{stem}_", files)

    better = CLEAN | {STEP3: version("later")}
    files = attempt("z_ex", 1, CLEAN) | attempt("z_ex", 2, better) | attempt("z_ex", 3, {})
    download, works = graded(write_files(tmp_path, files | attempt("b", 1, CLEAN) | attempt("b", 2, WITHOUT_STEP3)))
    assert download.hand_ins[1].student == Student("z_ex", "Zoë Example", (), "2026-03-02T09:30:00")
    assert works["z_ex"].submission.files == better and attention(works["z_ex"]) == ["attempts"]
    assert works["b"].submission.files == WITHOUT_STEP3 and attention(works["b"]) == ["attempts", "missing"]


GRADESCOPE = b"""\
submission_1:
  :submitters:
  - {":name": A, ":sid": 007, ":email": a@example.edu}
  - {":name": B, ":sid": ~, ":email": b@example.edu}
  :created_at: 2026-03-01 17:05:00.000000000 -08:00
  :results: {tests: [{score: 1}]}
submission_2:
  :submitters: [{":name": C, ":sid": 3}]
"""


def test_gradescope_lists_group_members_and_whatever_its_metadata_and_folders_disagree_on(tmp_path):
    files = under("submission_1/", CLEAN) | under("submission_3/", CLEAN) | {"submission_metadata.yml": GRADESCOPE}
    download, works = graded(write_files(tmp_path, files))
    assert {id: (bool(work.submission), attention(work)) for id, work in works.items()} == {
        "007": (True, []),
        "b@example.edu": (True, []),
        "3": (False, ["missing"]),
        "submission_3": (True, ["unmatched"]),
    }
    assert download.hand_ins[1].student.submitted == "2026-03-01T17:05:00-08:00"
    with pytest.raises(UsageProblem, match="submission_metadata.yml can't be read"):
        graded(write_files(tmp_path, {"submission_metadata.yml": b"a: [1"}))


@pytest.mark.parametrize(
    "folders",
    [
        ["zoe@example.pt", "one@example.pt"],
        ["zoe_2026_03_hw", "one_2026_03_hw", "two_2025_12_hw"],
        ["Zoë Example_5_assignsubmission_file_", "Student One_5_assignsubmission_file_"],
        ["Participant_5_assignsubmission_file", "Participant_6_assignsubmission_file"],
        ["submission_1", "submission_2"],
    ],
)
def test_students_are_never_merged_or_passed_over_because_of_their_folders_names(tmp_path, folders):
    files = {f"{folder}/{STEP3}": version(folder) for folder in folders}
    works = graded(write_files(tmp_path, files))[1]
    assert sorted(work.submission.files[STEP3] for work in works.values()) == sorted(files.values())


def test_a_folder_and_a_zip_of_one_name_are_both_graded_and_flagged(tmp_path):
    works = graded(write_files(tmp_path, under("zoe/", CLEAN) | {"zoe.zip": zipped(CLEAN)}))[1]
    assert {id: attention(work) for id, work in works.items()} == {"zoe": ["namesake"], "zoe.zip": ["namesake"]}


def test_loose_notebooks_are_a_class_and_the_output_folder_is_no_student(tmp_path):
    kit = in_the_notebook(CLEAN)["gptkata.ipynb"]
    files = {"zoe.ipynb": kit, "one.ipynb": kit, "two.pdf": b"", "roster.csv": b"", "marked/spring/grades.csv": b""}
    download, works = graded(write_files(tmp_path, files), tmp_path / "marked" / "spring")
    assert list(works) == ["one", "zoe"]
    assert [(flag.text.split()[0], flag.needs_attention) for flag in download.strays] == [
        ("roster.csv", False),
        ("two.pdf", True),
    ]


@pytest.mark.parametrize("layout", ["canvas", "folders"])
def test_a_download_beside_its_unpacked_copy_is_not_taken_for_one_student(tmp_path, layout):
    students = [(str(100 + n), f"Student {n}", CLEAN) for n in range(3)]
    for packed in (True, False):
        write_download(tmp_path, layout, students, packed)
    with pytest.raises(UsageProblem, match="Name one of: submissions, submissions.zip"):
        graded(tmp_path)


def test_downloads_for_two_sections_are_not_two_students_but_one_students_download_stops_nothing(tmp_path):
    students = [(str(100 + n), f"Student {n}", CLEAN) for n in range(2)]
    for section in ("monday", "tuesday"):
        write_download(tmp_path / section, "canvas", students)
    with pytest.raises(UsageProblem, match="monday, tuesday"):
        graded(tmp_path)
    assert list(graded(write_files(tmp_path, under("zoe/", CLEAN)))[1]) == ["monday", "tuesday", "zoe"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "does not exist"), ("photos", "Nothing in"), ("cut.zip", "damaged"), ("photos/a/1.jpg", "1.jpg")],
)
def test_a_wrong_path_is_an_error(tmp_path, name, cause):
    write_files(tmp_path, {"photos/a/1.jpg": b"", "photos/b/2.jpg": b"", "cut.zip": zipped(CLEAN)[:-50]})
    with pytest.raises(UsageProblem, match=cause):
        graded(tmp_path / name)


def test_a_fault_in_reading_one_student_is_flagged_for_that_student(tmp_path, monkeypatch):
    def failing(name, source):
        if b"version" in source:
            raise KeyError("bug")
        return []

    monkeypatch.setattr("gptkata.grader.engine.submission.files_imported_by", failing)
    work = one(tmp_path, {STEP3: version(1)})
    assert work.submission is None and attention(work) == ["fault"]


def test_students_in_one_archive_can_be_opened_from_several_threads(tmp_path):
    students = [(str(100 + n), "A B", {STEP3: version(n)}) for n in range(40)]
    files = {f"{id}/{STEP3}": own[STEP3] for id, _, own in students}
    for name, content in {"class.zip": zipped(files), "class.tgz": tarred(files)}.items():
        path = write_files(tmp_path, {name: content}) / name
        with read_download(path, core_track()) as download, ThreadPoolExecutor(4) as pool:
            works = list(pool.map(HandIn.open, download.hand_ins))
        assert [work.submission.files for work in works] == [own for _, _, own in students]


def test_the_notebook_that_the_kit_writes_is_read_as_its_steps(tmp_path):
    kits_notebook.write(write_files(tmp_path / "own", CLEAN))
    work = one(tmp_path, {"gptkata (1).ipynb": (tmp_path / "own" / "gptkata.ipynb").read_bytes()})
    assert work.submission.files == CLEAN and attention(work) == []


def in_subfolders(**subfolders):
    paths = [f"{outer}/{inner}/" for outer, inners in subfolders.items() for inner in inners.split()]
    return {path + STEP3: CLEAN[STEP3] for path in paths}


@pytest.mark.parametrize("others", [{"tuesday": "dee eve fay"}, {}])
def test_sections_of_student_folders_are_not_graded_as_a_student_each(tmp_path, others):
    files = in_subfolders(monday="ann bob cy", **others) | {"marks/grades.csv": b""}
    with pytest.raises(UsageProblem, match=f"Name one of: {', '.join(['monday', *others])}.$"):
        graded(write_files(tmp_path, files))


def test_students_with_the_same_subfolders_are_not_sections(tmp_path):
    files = in_subfolders(ann="starter mine answers", bob="starter mine answers")
    assert list(graded(write_files(tmp_path, files))[1]) == ["ann", "bob"]


@pytest.mark.parametrize("beside", ["work.ipynb", "step3_attention.txt", "Step 3.docx", "report.pdf"])
def test_a_stub_is_no_silent_zero_when_its_answer_may_lie_beside_it(tmp_path, beside):
    cells = [CLEAN[STEP3].decode(), "%%kata step2\n" + CLEAN["step2_mask.py"].decode()]
    in_cells = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}).encode()
    files = CLEAN | {STEP3: core_track()[2].stub.read_bytes(), beside: in_cells}
    (work,) = graded(write_files(tmp_path / "zoe", files))[1].values()
    raised = [(flag.kind, beside in flag.text) for flag in work.flags if flag.needs_attention]
    assert raised == ([] if beside == "report.pdf" else [("untouched", True)])
