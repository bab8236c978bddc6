import csv
import io
import random
from datetime import datetime

import pytest

from gptkata.grader.modes.classroom.lateness import LatePolicy
from gptkata.grader.modes.classroom.roster import Roster
from gptkata.grader.results import UsageProblem
from gptkata.grader.results.classroom import Student

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (76),Write a GPT (77),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,80.00,(read only)
"Example, Zoë",11,0012,zoe,A,9.50,{},95.00
"One, Student",12,0011,one,A,EX,{},
"One, Student",13,0900,one2,"A and ""B"" too",,{},
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Group,Grade,"Maximum Grade","Last modified (submission)","Last modified (grade)"
"Participant 11","Zoë Example",zoe@example.edu,Red,{},80.00,"Sunday, 1 March 2026, 5:05 PM",-
"Participant 12","Student One",one@example.edu,Blue,{},80.00,03/01/26 17:05,-
"Participant 13","Student Two",two@example.edu,Blue,{},80.00,-,-
"""
GRADEBOOK = """\
"First name","Last name","ID number","Email address","Assignment: Write a GPT (Real)","Course total (Real)"
Zoë,Example,12,zoe@example.edu,{},-
Student,One,11,one@example.edu,{},-
Student,Two,,two@example.edu,{},-
"""
ZOE, ONE, OTHER = Student("11", "examplezoë"), Student("12", "onestudent"), Student("13", "onestudent")


def participant(number, name):
    return Student(str(number), name, (f"Participant {number}",))


@pytest.fixture
def roster(tmp_path):
    def roster(text, grades=("", "", ""), title="Write a GPT", column=None):
        (tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.format(*grades).encode())
        return Roster.read(tmp_path / "roster.csv", title, column)

    return roster


def fill(roster, *scores, out_of=80):
    content, flags = roster.filled(list(scores), out_of)
    return content.decode(), [flag.kind for flag in flags]


def resaved(text, encoding="utf-8", bom="", top="", decimal=".", **dialect):
    buffer = io.StringIO()
    rows = ([cell.replace(".", decimal) for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(buffer, **dialect).writerows(rows)
    return (bom + top + buffer.getvalue()).encode(encoding)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"lineterminator": "\r"},
        {"quoting": csv.QUOTE_ALL, "bom": "\ufeff"},
        {"delimiter": ";", "decimal": ",", "encoding": "cp1252"},
        {"delimiter": ";", "top": "sep=;\r\n", "bom": "\ufeff"},
        {"decimal": ","},
        {"delimiter": "\t", "encoding": "utf-16-le", "bom": "\ufeff"},
        {"delimiter": "\t", "encoding": "utf-16-be", "bom": "\ufeff"},
    ],
    ids=str,
)
def test_only_the_grade_cells_change_however_it_was_saved(roster, style):
    read = roster(resaved(CANVAS.format("", "", ""), **style))
    students = read.complete([ZOE, ONE, OTHER])
    assert [student.name for student in students] == ["Example, Zoë", "One, Student", "One, Student"]
    filled = read.filled(list(zip(students, [72.5, 80, 0], strict=True)), 80)
    assert filled == (resaved(CANVAS.format("72.5", "80", "0"), **style), [])


def test_excused_and_ungraded_cells_are_kept_and_a_changed_grade_is_flagged(roster):
    text, kinds = fill(roster(CANVAS, ("EX", "40.00", "50.00")), (ZOE, 70), (ONE, None), (OTHER, 60))
    assert (text, kinds) == (CANVAS.format("EX", "40.00", "60"), ["excused", "changed"])
    assert fill(roster(CANVAS, ("70.00", "EX", "")), (ZOE, 70))[0] == CANVAS.format("70.00", "EX", "")


def test_scores_are_scaled_to_the_rosters_maximum_with_one_flag(roster):
    scores = (ZOE, 100), (ONE, 50), (Student("13", "13"), 100 / 3)
    for text in (CANVAS, WORKSHEET):
        assert fill(roster(text), *scores, out_of=100) == (text.format(80, 40, 26.67), ["scaled"])


def test_a_namesake_who_is_not_on_the_roster_gets_nobodys_row(roster):
    text, kinds = fill(roster(CANVAS), (Student("99", "examplezoë"), 1), (ONE, 2))
    assert (text, kinds) == (CANVAS.format("", 2, ""), ["unmatched", "absent", "absent"])


def test_names_match_only_when_unique_on_both_sides(roster):
    zoe, one = Student("zoe_example", "zoe_example"), Student("Student One", "Student One")
    assert fill(roster(CANVAS), (zoe, 1), (one, 2))[0] == CANVAS.format(1, "", "")
    twice = (participant(1, "Student One"), 1), (participant(2, "Student One"), 2)
    assert fill(roster(GRADEBOOK), *twice)[0] == GRADEBOOK.format("", "", "")


def test_student_numbers_are_not_taken_for_canvas_ids(roster):
    scores = (Student("0012", "a"), 1), (Student("0011", "b"), 2), (Student("0900", "c"), 3)
    assert fill(roster(CANVAS), *scores) == (CANVAS.format(1, 2, 3), [])


def test_a_participant_number_is_not_a_user_id(roster):
    scores = (participant(11, "Zoë Example"), 1), (participant(12, "Student One"), 2)
    text, kinds = fill(roster(GRADEBOOK, "---"), *scores)
    assert (text, kinds) == (GRADEBOOK.format(1, 2, "-"), ["maximum", "absent", "matched"])


def test_an_email_matches_unless_it_contradicts_the_id(roster):
    mistyped, by_email = Student("11", "a", ("zoe@example.edu",)), Student("x", "b", ("Two@Example.edu",))
    assert fill(roster(GRADEBOOK), (mistyped, 1), (by_email, 2))[0] == GRADEBOOK.format("", "", 2)


def test_two_submissions_for_one_row_leave_it_alone(roster):
    scores = (Student("zoe", "a"), 1), (Student("11", "b"), 2)
    text, kinds = fill(roster(CANVAS), *scores)
    assert text == CANVAS.format("", "", "") and kinds.count("unmatched") == 2


def test_a_worksheet_gives_names_and_the_times_that_are_unambiguous(roster):
    zoe, one = roster(WORKSHEET).complete([participant(11, "Participant 11"), participant(12, "Participant 12")])
    assert (zoe.name, zoe.submitted, one.name, one.submitted) == (
        "Zoë Example",
        "2026-03-01T17:05:00",
        "Student One",
        "",
    )


def test_a_moodle_group_fills_its_members_rows_and_not_that_of_its_number(roster):
    read = roster(WORKSHEET)
    (blue,) = read.complete([participant(11, "Blue")])
    assert fill(read, (blue, 5)) == (WORKSHEET.format("", 5, 5), ["absent"])


def test_a_worksheet_in_another_language_needs_the_column(roster):
    text = 'ID,Name,Status,Bewertung,Bestwertung\nTeilnehmer/in11,Zoë Example,Abgegeben,{},"40,00"\n'
    with pytest.raises(UsageProblem, match="(?s)--column.*Bewertung"):
        roster(text)
    assert fill(roster(text, column="Bewertung"), (participant(11, "?"), 75))[0] == text.format('"37,5"')


def test_the_column_is_found_by_title_or_by_request_and_never_guessed(roster):
    assert roster(CANVAS, title="write a gpt").heading == "Write a GPT (77)"
    assert roster(CANVAS, column="Quiz 1").heading == "Quiz 1 (76)"
    assert roster(GRADEBOOK, title="Another").heading == "Assignment: Write a GPT (Real)"
    for options in ({"title": "GPT"}, {"column": "Current Score"}, {"column": "ID"}):
        with pytest.raises(UsageProblem, match=r"--column:\n  Quiz 1 \(76\)\n  Write a GPT \(77\)$"):
            roster(CANVAS, **options)
    with pytest.raises(UsageProblem, match="several"):
        roster(CANVAS.replace("Quiz 1", "Write a GPT"))


def test_a_row_without_its_last_empty_cells_is_lengthened(roster):
    assert fill(roster("Student,ID,Section,GPT\nZoë,11"), (ZOE, 1))[0] == "Student,ID,Section,GPT\nZoë,11,,1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a Canvas or Moodle export"),
        (b"name,score\na,1\n", "not a Canvas or Moodle export"),
        (b"PK\3\4", "workbook"),
        (b"Student,ID,Section,GPT\n", "no students"),
        (b"Student,ID,Section\nA,1,B\n", "no assignment column"),
        (b"Student,ID,Section,GPT\nOne, Student,12,A,5\n", "Row 2"),
        (b'Student,ID,Section,GPT\nPoints Possible,,,"1,000"\nA,1,B,\n', "'1,000'"),
        (b"Identifier,Grade,Scale\nParticipant 1,,Pass\n", "scale"),
    ],
)
def test_a_roster_that_cannot_be_filled_is_refused_with_the_cause(roster, content, cause):
    with pytest.raises(UsageProblem, match=cause):
        roster(content)


def test_a_lone_column_of_another_name_that_holds_grades_must_be_asked_for(roster):
    with pytest.raises(UsageProblem, match="--column"):
        roster(GRADEBOOK, ("9.00", "-", ""), title="Another")
    assert roster(GRADEBOOK, ("9.00", "-", ""), title="Another", column="Write a GPT").grade_column == 4


def test_ids_that_a_spreadsheet_gave_decimals_are_not_passed_over_for_student_numbers(roster):
    text = CANVAS.replace(",11,", ",11.0,").replace(",12,", ",12.00,")
    assert fill(roster(text), (ZOE, 1), (ONE, 2))[0] == text.format(1, 2, "")


def test_the_maximum_is_found_when_the_columns_were_moved(roster):
    assert roster("GPT,ID,Student\n40,,Points Possible\n,11,Zoë\n").maximum == 40


def test_empty_rows_after_the_last_student_are_kept(roster):
    text = CANVAS + ",,,,,,,\r\n" * 100_000
    assert fill(roster(text), (OTHER, 3))[0] == text.format("", "", 3)


def test_a_locked_moodle_grade_is_flagged(roster):
    text = "Identifier,Grade,Maximum Grade,Grade can be changed\nParticipant 11,{},80.00,No\n"
    assert fill(roster(text), (participant(11, "A"), 1)) == (text.format(1), ["locked"])


def test_a_roster_past_the_limit_or_absent_is_refused(tmp_path):
    with pytest.raises(UsageProblem, match="can't be read"):
        Roster.read(tmp_path / "roster.csv", "GPT")
    with (tmp_path / "roster.csv").open("wb") as file:
        file.truncate(21 * 2**20)
    with pytest.raises(UsageProblem, match="20 MB"):
        Roster.read(tmp_path / "roster.csv", "GPT")


WESTERN = ["Zoë", "O’Example", "Müller-Ñandú", 'A "B"', "Øst; Åse", "two\nlines", "=1+1", "Šœur", "Example"]
WORLD = [*WESTERN, "李雷", "Пример", "مثال", "Nguyễn", "उदाहरण", "🙂"]


@pytest.mark.parametrize("seed", range(60))
def test_a_random_roster_changes_in_its_grade_cells_alone(roster, seed):
    rng = random.Random(seed)
    encoding, bom = rng.choice([("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-le", "\ufeff")])
    words, mark = WESTERN if encoding == "cp1252" else WORLD, rng.choice(".,")
    dialect = {"delimiter": rng.choice(",;\t"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
    names = {str(id): ", ".join(rng.choices(words, k=2)) for id in rng.sample(range(1, 9999), rng.randint(1, 30))}
    scores = {id: rng.randrange(321) / 4 for id in names if rng.random() < 0.8}

    def saved(grades):
        buffer = io.StringIO()
        rows = [
            [name, id, "A", f"{grades[id]:g}".replace(".", mark) if id in grades else ""] for id, name in names.items()
        ]
        top = [["Student", "ID", "Section", "Write a GPT (7)"], ["Points Possible", "", "", f"80{mark}00"]]
        csv.writer(buffer, **dialect).writerows(top + rows)
        return (bom + buffer.getvalue()).encode(encoding)

    read = roster(saved({}))
    students = read.complete([Student(id, "?") for id in sorted(scores)])
    assert {student.id: student.name for student in students} == {id: names[id] for id in scores}
    content, flags = read.filled([(student, scores[student.id]) for student in students], 80)
    assert content == saved(scores)
    assert [flag.kind for flag in flags] == ["absent"] * (len(names) - len(scores))


def test_a_mistyped_number_does_not_fill_the_row_of_its_owner(roster):
    read = roster(CANVAS)
    (zoe,) = read.complete([Student("0900", "Zoë Example", ("zoe@example.edu",))])
    content, flags = read.filled([(zoe, 20)], 40)
    assert zoe.name == "Zoë Example" and content.decode() == CANVAS.format("", "", "")
    assert "row 6, but the name in row 4. Enter the grade 40 by hand." in flags[1].text


def test_another_classs_export_is_refused_before_grading(roster):
    with pytest.raises(UsageProblem, match=r"no row for anyone who handed in: Someone Else \(77\)"):
        roster(CANVAS).complete([Student("77", "Someone Else")])


def test_an_extension_is_found_by_the_rosters_email_and_an_unread_time_names_its_student(roster):
    students = roster(WORKSHEET).complete([participant(11, "Zoë Example"), participant(12, "Student One")])
    late = LatePolicy(datetime(2026, 2, 1), percent_per_day=1, extensions={"Zoe@example.edu": datetime(2026, 3, 1)})
    assert late.lateness(students[0]).percent == 1
    (gap,) = late.gaps(students, "Moodle")
    assert "for Student One (12), so" in gap.text
