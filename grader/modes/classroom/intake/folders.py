"""A folder that no LMS made: telling a class from one student's subfolders, and naming the students."""

import re
from collections import Counter, defaultdict
from itertools import islice

from gptkata.grader.engine.kata import Kata, all_katas
from gptkata.grader.modes.classroom.intake.archives import SUFFIX, is_archive
from gptkata.grader.modes.classroom.intake.hand_in import HandIn, Layout
from gptkata.grader.modes.classroom.intake.inventory import Part
from gptkata.grader.modes.classroom.intake.nodes import Node
from gptkata.grader.modes.classroom.intake.sources import NOTEBOOK, PYTHON, mention_of, plain_stem
from gptkata.grader.results.classroom import Student

LAYOUT = "student folders"

# Words that name a part or a version of someone's work, or the work itself, and not a person.
_PART_WORDS = """src source code lib utils helpers common data datasets input output outputs out results logs runs
checkpoints models weights figures images plots docs report notes notebooks scripts tests env build dist config configs
workspace exercises solutions grader benchmarks gpt gptkata kata untitled my of copy old new backup backups bak draft
final latest fixed previous archive v version attempt try step steps part task ex exercise question""".split()
_WHOLE_WORDS = "hw homework assignment lab project submission submissions class students downloads main master".split()


def is_container(node: Node) -> bool:
    return bool(node.listing or is_archive(node) or (node.hazard and SUFFIX.search(node.name)) or _may_be_folder(node))


def _may_be_folder(node: Node) -> bool:
    return (node.is_link or node.hazard == "is a link") and not is_code(node)


def is_code(node: Node) -> bool:
    return not node.listing and bool(PYTHON.search(node.name) or NOTEBOOK.search(node.name))


def _stem(node: Node) -> str:
    return node.name if node.listing else NOTEBOOK.sub("", PYTHON.sub("", SUFFIX.sub("", node.name)))


def _without_steps(stem: str) -> str:
    for kata in all_katas():
        stem = mention_of(kata).sub("", stem)
    return stem.strip("_")


def _may_be_a_person(name: str) -> bool:
    """`alice`, `1042` and `submission_7` may be. `src`, `old`, `attempt 2`, `step3` and `submission` are not."""
    rest = _without_steps(plain_stem(name))
    words = [word for word in re.findall(r"[^\W\d_]+", rest) if word not in _PART_WORDS]
    if not words:
        return not re.search(r"[^\W\d_]", name) or bool(re.search(r"\d{5}", rest))
    return any(word not in _WHOLE_WORDS for word in words) or (words == ["submission"] and rest[-1].isdigit())


def steps_in(nodes: list[Node], katas: list[Kata]) -> set[str]:
    work = HandIn(Student("", ""), [_part(node) for node in nodes], katas).open()
    return {kata.file for kata in katas if kata.file in work.sources}


def _part(node: Node) -> Part:
    return Part(node, node.name if is_code(node) else "")


def _loose_owner(node: Node) -> str:
    """`alice.ipynb` and `alice_step3_attention.py` are Alice's. `step3_attention-1.py` does not say."""
    owner = _without_steps(plain_stem(node.name))
    if owner == plain_stem(node.name):
        owner = _stem(node)
    return owner if owner and _may_be_a_person(owner) else ""


def as_class(nodes: list[Node], katas: list[Kata]) -> Layout | None:
    """None if these are the files and subfolders of one student."""
    containers = [node for node in nodes if is_container(node)]
    people = [node for node in containers if _may_be_a_person(_stem(node))]
    loose = defaultdict(list)
    for node in filter(is_code, nodes):
        loose[_loose_owner(node)].append(node)
    unowned = loose.pop("", [])
    steps_of = {owner: steps for owner, files in loose.items() if (steps := steps_in(files, katas))}

    if steps_in(unowned, katas):  # answers lie right here, so it takes two other people's to make it a class
        is_class = len(list(islice((node for node in people if steps_in([node], katas)), 2))) == 2
    elif steps_of:  # one student's freely named files each answer another step
        answers = Counter(step for steps in steps_of.values() for step in steps)
        is_class = max(answers.values()) > 1 or any(steps_in([node], katas) for node in people)
    else:
        is_class = len(people) > 1 or _are_numbered_alike(containers)
    if not is_class:
        return None

    stems = Counter(map(_stem, containers))
    hand_ins = []
    for node in containers:
        own_id = node.name if stems[_stem(node)] > 1 else _stem(node) or node.name
        hand_ins.append(HandIn(Student(own_id, _stem(node) or own_id), [_part(node)], katas))
    hand_ins += [HandIn(Student(owner, owner), list(map(_part, loose[owner])), katas) for owner in steps_of]
    taken = {id(part.node) for hand_in in hand_ins for part in hand_in.parts}
    return Layout(LAYOUT, hand_ins, [node for node in nodes if id(node) not in taken])


def _are_numbered_alike(containers: list[Node]) -> bool:
    """A browser saves each student's `homework.zip` as `homework (1).zip` and so on. Nobody has that many attempts."""
    return sum(bool(_without_steps(plain_stem(_stem(node)))) and is_archive(node) for node in containers) > 5


def as_one_student(trail: list[Node], katas: list[Kata]) -> Layout:
    """`trail` leads from the path that was given through its enclosing folders and archives."""
    root = trail[0]
    # An archive is named for its owner. A folder with one thing in it may be a class of one.
    order = trail if is_archive(root) else [*trail[1:2], root, *trail[2:]]
    names = list(dict.fromkeys(filter(_may_be_a_person, map(_stem, order)))) or [_stem(root) or root.name]
    return Layout("one submission", [HandIn(Student(names[0], names[0], tuple(names[1:])), [_part(root)], katas)], [])
