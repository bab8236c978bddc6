"""Archives and files that are unsafe, damaged or past a limit cost their own student alone."""

import gzip
import os
import random
import struct
import tarfile
import zipfile
from functools import partial

import pytest
from lms import LAYOUTS, link, notebook, tarred, write_download, write_files, zipped
from test_intake import CLEAN, STEP3, attention, graded, one

from gptkata.grader.modes.classroom.intake import archives, inventory
from gptkata.grader.results import UsageProblem


def patched(archive, offset, value):
    """Overwrites a field of the first entry in a zip's index."""
    start = archive.index(b"PK\1\2") + offset
    return archive[:start] + value + archive[start + len(value) :]


def special(name, **fields):
    info = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    return tarred(CLEAN | {info: b""})


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else CLEAN)


def claiming(size):
    return patched(zipped({"data.txt": b"x"} | CLEAN), 24, struct.pack("<I", size))


HOSTILE = {
    "`..` in its path": lambda: zipped(CLEAN | {"../../escaped.py": b""}),
    "has `..`": lambda: zipped(CLEAN | {".venv\\..\\..\\escaped.py": b""}),
    "absolute path": lambda: tarred(CLEAN | {"/escaped.py": b""}),
    "an absolute path": lambda: zipped(CLEAN | {"C:\\escaped.py": b""}),
    "is a link": lambda: zipped(CLEAN | {link("helper.py"): b"../other.py"}),
    "a link": partial(special, "helper.py", type=tarfile.LNKTYPE, linkname=STEP3),
    "device or a pipe": partial(special, "helper.py", type=tarfile.FIFOTYPE),
    "not safe to read": partial(special, "x", pax_headers={"GNU.sparse.map": "0,1"}),
    "encrypted": lambda: patched(zipped(CLEAN), 8, b"\1"),
    "bzip2": lambda: zipped(CLEAN, zipfile.ZIP_BZIP2),
    "Zstandard": lambda: patched(zipped(CLEAN), 10, struct.pack("<H", zipfile.ZIP_ZSTANDARD)),
    "zip bomb": lambda: patched(zipped(CLEAN), 20, struct.pack("<I", 10**6)),
    "500 MB": partial(claiming, 2**31),
    "4 archives": partial(nested, 5),
    "40 folders": lambda: zipped(CLEAN | {"a/" * 45 + "x": b""}),
    "1,000 characters": lambda: zipped(CLEAN | {"a" * 60_000: b""}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_hostile_archive_is_refused_for_its_student_alone(tmp_path, layout):
    hand_ins = [{"work.zip": make()} for make in HOSTILE.values()] + [CLEAN]
    path = write_download(tmp_path / "in", layout, [(str(100 + n), f"S {n}", own) for n, own in enumerate(hand_ins)])
    before = set(tmp_path.rglob("*"))
    *refused, last = graded(path)[1].values()
    for work, cause in zip(refused, HOSTILE, strict=True):
        assert work.submission is None and attention(work) == ["refused"] and cause in work.flags[0].text, cause
    assert last.submission.files == CLEAN and last.flags == []
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("layout", ["folders", "moodle", "gradescope"])
def test_an_unsafe_path_in_the_download_itself_costs_only_the_student_in_whose_folder_it_starts(tmp_path, layout):
    students = [("1", "A B", CLEAN | {f"../2/{STEP3}": b"planted = 1"}), ("2", "C D", CLEAN)]
    works = graded(write_download(tmp_path, layout, students, packed=True))[1]
    assert attention(works["1"]) == ["refused"] and works["2"].submission.files == CLEAN


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: zipped({str(n): b"" for n in range(5001)}, zipfile.ZIP_STORED), "5,000 files"),
        (lambda: gzip.compress(bytes(2**20)) * 20, "for archives of this size"),
        (lambda: zipped({"inner.zip": bytes(5 * 2**20)}), "for archives of this size"),
        (lambda: zipped({f"{n}.py": bytes(2**18) for n in range(5)}), "1 MB of Python"),
    ],
)
def test_bombs_are_refused(tmp_path, monkeypatch, make, limit):
    monkeypatch.setattr(archives, "MAX_GROWTH_BYTES", 2**20)
    monkeypatch.setattr(inventory, "MAX_SOURCE_BYTES", 2**20)
    work = one(tmp_path, CLEAN | {"work.zip": make()})
    assert work.submission is None and attention(work) == ["refused"] and limit in work.flags[0].text


def test_entries_that_are_passed_over_still_count_across_all_of_a_students_archives(tmp_path, monkeypatch):
    monkeypatch.setattr(archives.Unpacker.__init__, "__defaults__", (300,))
    clutter = {f".git/{n}": b"" for n in range(200)}
    assert one(tmp_path, CLEAN | {"a.zip": zipped(clutter)}).submission.files == CLEAN
    assert "b.tgz lists more than the limit of 300" in one(tmp_path, {"b.tgz": tarred(clutter)}).flags[0].text


def test_work_just_within_the_limits_is_graded(tmp_path):
    weights = patched(zipped({"model.pt": b"x"}), 24, struct.pack("<I", 2**31))
    work = one(tmp_path, {"a.zip": nested(4), "data.zip": claiming(400 * 2**20), "weights.zip": weights})
    assert work.submission.files == CLEAN and work.flags == []


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_random_damage_gives_the_true_files_or_a_flag_and_never_a_fault(tmp_path, pack):
    rng, whole = random.Random(0), pack({STEP3: CLEAN[STEP3]})
    damaged = {}
    for number in range(150):
        content = bytearray(whole)
        for _ in range(rng.randint(1, 3)):
            content[rng.randrange(-120, len(whole))] = rng.randrange(256)
        damaged[f"{number}.zip"] = bytes(content[: rng.choice([None, None, None, rng.randrange(len(whole))])])
    works = graded(write_files(tmp_path, damaged))[1]
    assert len(works) == len(damaged)
    for work in works.values():
        assert "fault" not in attention(work), work.flags
        assert work.submission.files == {STEP3: CLEAN[STEP3]} if work.submission else attention(work)


def test_links_on_disk_lead_only_to_the_students_own_files_and_a_pipe_is_never_opened(tmp_path):
    path = write_download(tmp_path, "folders", [("1", "A", {"mine.txt": CLEAN[STEP3]}), ("2", "B", CLEAN)])
    first, second = sorted(CLEAN)[:2]
    (path / "1" / STEP3).symlink_to("mine.txt")
    (path / "1" / "theirs").symlink_to(path / "2")
    (path / "1" / first).symlink_to(path / "2" / first)
    os.mkfifo(path / "1" / second)
    (path / "3").symlink_to(path / "2")
    works = graded(path)[1]
    assert works["1"].submission.files == {STEP3: CLEAN[STEP3]}
    assert attention(works["1"]) == ["unreadable"] * 3 + ["missing"]
    assert works["3"].submission is None and "is a link" in works["3"].flags[0].text


@pytest.mark.parametrize(
    "files",
    [
        {STEP3: b"if " + b"+".join([b"1"] * 600) + b": pass\n"},
        {STEP3: b"import " + b".".join([b"a"] * 5000)},
        {STEP3: b"__import__('" + b".".join([b"a"] * 5000) + b"')"},
        {STEP3: b"(" * 100_000},
        {"a.ipynb": notebook(["%%kata" + " " * 1_000_000]), STEP3: b"x = 1"},
        {"a.ipynb": b"[" * 100_000, "b.ipynb": b"[" + b"{}," * 600_000, STEP3: b"x = 1"},
    ],
)
def test_source_that_is_hard_to_parse_is_passed_on_for_the_worker_to_judge(tmp_path, files):
    assert one(tmp_path, files).submission.files == {STEP3: files[STEP3]}


def test_a_single_archive_that_is_refused_is_an_error(tmp_path):
    with pytest.raises(UsageProblem, match="encrypted"):
        graded(write_files(tmp_path, {"zoe.zip": HOSTILE["encrypted"]()}) / "zoe.zip")
