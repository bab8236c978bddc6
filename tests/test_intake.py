import pytest
from lms import LAYOUTS, ODDITIES, write_download, write_files
from support import ANSWERS, SOLUTIONS

from gptkata.grader.engine.kata import core_track
from gptkata.grader.engine.submission import Submission
from gptkata.grader.modes.classroom.intake import read_download

CLEAN = {name: text.encode() for name, text in SOLUTIONS.items()}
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
