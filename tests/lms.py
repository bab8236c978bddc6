"""Builds bulk downloads in each LMS's layout, and the odd things that students hand in."""

import io
import json
import re
import tarfile
import zipfile

from gptkata.grader.engine.kata import core_track, katas_by_module

SUBMITTED = "2026-03-01T17:05:00"


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """`files` maps names, or ZipInfos, to bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = 0o120777 << 16
    return info


def notebook(cells):
    cells = [{"cell_type": "code", "source": text.splitlines(keepends=True)} for text in cells]
    return json.dumps({"cells": cells, "nbformat": 4}).encode()


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def _flat(files):
    """An upload form takes no folders, so a student who has some zips them."""
    return {"homework.zip": zipped(files)} if any("/" in name for name in files) else files


def _canvas(number, id, name, files):
    sortable = re.sub(r"\W", "", "".join(reversed(name.lower().rsplit(" ", 1))))
    uploads = enumerate(_flat(files).items(), 9_000_000 + 100 * number)
    return {f"{sortable}_{id}_{upload}_{file}": content for upload, (file, content) in uploads}


def _blackboard(number, id, name, files):
    stem = f"Write_a_GPT_{id}_attempt_{re.sub('[T:]', '-', SUBMITTED)}"
    receipt = f"Name: {name} ({id})\nAssignment: Write_a_GPT\n\nFiles:\n"
    return {f"{stem}.txt": receipt.encode()} | under(f"{stem}_", _flat(files))


def _gradescope_entry(number, id, name):
    person = f"  - :name: {json.dumps(name, ensure_ascii=False)}\n    :sid: '{id}'\n    :email: s{id}@example.edu\n"
    time = f"{SUBMITTED.replace('T', ' ')}.000000000 Z"
    return f"submission_{7000 + number}:\n  :submitters:\n{person}  :created_at: {time}\n  :score: 0.0\n"


_FILES_OF = {
    "folders": lambda number, id, name, files: under(f"{id}/", files),
    "zips": lambda number, id, name, files: {f"{id}.zip": zipped(files)},
    "canvas": _canvas,
    "moodle": lambda number, id, name, files: under(f"{name}_{id}_assignsubmission_file/", files),
    "moodle-flat": lambda number, id, name, files: under(f"{name}_{id}_assignsubmission_file_", _flat(files)),
    "blackboard": _blackboard,
    "gradescope": lambda number, id, name, files: under(f"assignment_1_export/submission_{7000 + number}/", files),
}
LAYOUTS = list(_FILES_OF)


def write_download(folder, layout, students, packed=None):
    """Write `students`, each (id, name, {file name: bytes}), under `folder`, and return the path to grade.

    Canvas and Moodle need ids that are numbers. An LMS's download is a zip unless `packed` is False.
    """
    files, entries = {}, []
    for number, (id, name, own) in enumerate(students):
        files |= _FILES_OF[layout](number, id, name, own)
        entries.append(_gradescope_entry(number, id, name))
    if layout == "gradescope":
        files["assignment_1_export/submission_metadata.yml"] = "".join(["---\n", *entries]).encode()
    if packed is None:
        packed = layout not in ("folders", "zips")
    if packed:
        return write_files(folder, {"submissions.zip": zipped(files)}) / "submissions.zip"
    return write_files(folder / "submissions", files)


def _kata(name):
    return katas_by_module().get(name.removesuffix(".py"))


def _renamed(files, rename):
    return {rename(_kata(name)) if _kata(name) else name: content for name, content in files.items()}


def in_enclosing_folders(files):
    return under("Homework 1/my gpt/", files)


def zip_in_a_zip(files):
    return {"outer.zip": zipped({"final/inner.zip": zipped(under("gpt/", files))})}


def in_a_tarball(files):
    return {"gpt.tar.gz": tarred(under("./gpt/", files))}


def zipped_on_a_mac(files):
    forks = {f"__MACOSX/gpt/._{name}": b"\0\5\26\7" for name in files}
    return {"Archive.zip": zipped(under("gpt/", files) | forks | {"gpt/.DS_Store": b"\0"})}


def zipped_with_backslashes(files):
    return {"gpt.zip": zipped({f"gpt/{name}".replace("/", "\\"): content for name, content in files.items()})}


def with_environments(files):
    decoys = {kata.file: b"decoy = 1\n" for kata in core_track()}
    clutter = under(".venv/lib/site-packages/", decoys) | under("myenv/lib/", decoys) | {"myenv/pyvenv.cfg": b""}
    links = {link(".venv/bin/python"): b"/usr/bin/python3", link("myenv/bin/python"): b"/usr/bin/python3"}
    return {"gpt.zip": zipped(files | clutter | links | {".git/HEAD": b"ref", "model.pt": bytes(10_000)})}


def with_backups(files):
    old = {name: content + b"raise SystemExit\n" for name, content in files.items()}
    return files | under(".gptkata/backups/", old) | under(".ipynb_checkpoints/", old)


def with_upload_suffixes(files):
    return {name if "/" in name else name.replace(".py", "-1.py"): content for name, content in files.items()}


def with_browser_suffixes(files):
    return _renamed(files, lambda kata: f"{kata.module.title()} (2).py")


def saved_as_text(files):
    return {f"{name}.txt": content for name, content in files.items()}


def named_by_number(files):
    return _renamed(files, lambda kata: f"{kata.id}.py")


def freely_renamed(files):
    """Only a step that defines its own names can be told by them."""
    return _renamed(files, lambda kata: f"résumé {'abcdefghi'[kata.number]}.py" if kata.number else kata.file)


def importing_by_short_names(files):
    def shorten(content):
        return re.sub(rb"(?m)^from step\d_(\w+) import", rb"from my_\1 import", content)

    files = {name: shorten(content) for name, content in files.items()}
    return _renamed(files, lambda kata: f"my_{kata.title}.py" if kata.number else kata.file)


def in_the_notebook(files):
    cells = [f"%%kata {_kata(name).id}\n{content.decode()}" for name, content in files.items() if _kata(name)]
    helpers = {name: content for name, content in files.items() if not _kata(name)}
    return helpers | {"gptkata.ipynb": notebook(["%load_ext gptkata", *cells])}


def beside_the_stubs(files):
    return {name: _kata(name).stub.read_bytes() for name in files if _kata(name)} | under("answers/", files)


def with_an_older_copy(files):
    return files | {f"old/{name}": content + b"raise SystemExit\n" for name, content in files.items()}


def saved_as_utf16(files):
    return {name: content.decode().encode("utf-16") for name, content in files.items()}


# Each turns clean files, {name: bytes}, into a hand-in that must give the same Submission.
ODDITIES = [
    in_enclosing_folders,
    zip_in_a_zip,
    in_a_tarball,
    zipped_on_a_mac,
    zipped_with_backslashes,
    with_environments,
    with_backups,
    with_upload_suffixes,
    with_browser_suffixes,
    saved_as_text,
    named_by_number,
    freely_renamed,
    importing_by_short_names,
    in_the_notebook,
    beside_the_stubs,
    with_an_older_copy,
    saved_as_utf16,
]
