import string

from gptkata.grader.engine.judge.likeness import FORM_ONLY, difference
from gptkata.grader.engine.judge.trial import Failure, Trial, check

from . import probes

Merges = list[tuple[int, int]]
WIDE = ("éñüøß", "語猫雨€", "🙂🚀🐍")  # characters of two, three and four bytes


def _letters(trial: Trial) -> dict[int, int]:
    """Fresh letters for a to f. They keep their order, so a text's ties fall the same way for every seed."""
    return str.maketrans("abcdef", "".join(sorted(trial.random.sample(string.ascii_lowercase, 6))))


def _compare(trial: Trial, function: str, *args: object) -> None:
    """Short lists are shown whole, which says more than the first item that differs."""
    trial.compare(function, *args)
    record = trial.records[-1]
    if trial.failure and trial.failure.record is record and not difference(record.got, record.expected, FORM_ONLY):
        got, expected = repr(record.got), repr(record.expected)
        if len(got + expected) < 120:
            message = f"For {record.about}, the result is {got}, where {expected} was expected."
            trial.failure = Failure(message, record=record)


def _train(trial: Trial, *cases: tuple[str, int]) -> None:
    letters = _letters(trial)
    for text, merges in cases:
        _compare(trial, "train", text.translate(letters), 256 + merges)


def _spelled(letters: dict[int, int], tokens: str) -> Merges:
    """Merges written as "a+b ab+c"."""
    ids = {chr(letter): byte for letter, byte in letters.items()}
    merges: Merges = []
    for token in tokens.split():
        left, right = token.split("+")
        ids[left + right] = 256 + len(merges)
        merges.append((ids[left], ids[right]))
    return merges


def _encode(trial: Trial, *cases: tuple[str, str]) -> None:
    letters = _letters(trial)
    for text, tokens in cases:
        _compare(trial, "encode", text.translate(letters), _spelled(letters, tokens))


def _wide(trial: Trial) -> list[str]:
    return [trial.random.choice(characters) for characters in WIDE]


def _prose(trial: Trial, words: int) -> str:
    return "".join(
        trial.random.choices(["the ", "The ", "then", "he", "  ", "\r\n", "ee", ", ", "\0", *WIDE[0], "猫"], k=words)
    )


@check()
def commonest(trial: Trial) -> None:
    """train merges the commonest pair, then counts again"""
    # No round of these has a tie for first place.
    _train(trial, ("dbcabce", 1), ("abcdabceabfabc", 2), ("abcdeabcdfabcbabeabcd", 3), ("abdabceabc", 2))
    _train(trial, ("cdecdfcdabbab", 2))  # tells a text that is never merged from one that is merged in one place


@check(commonest)
def ties(trial: Trial) -> None:
    """of equally common pairs, the smallest wins"""
    _train(trial, ("cdcdababefef", 2), ("adacaeadacae", 1), ("bacadbacad", 1), ("abcabceabdefdef", 3))


@check(ties)
def runs(trial: Trial) -> None:
    """train counts every position in a run of one symbol"""
    _train(trial, ("ccccabdab", 1), ("aaabaaabaaacaa", 3), ("bbbbbabbbbbc", 3))


@check(ties)
def stops(trial: Trial) -> None:
    """train stops at vocab_size, or when no pair is left"""
    _train(trial, ("cab", 2), ("abab", 0), ("abab", 5), ("a", 3), ("", 2))


@check(runs, stops)
def trains_on_bytes(trial: Trial) -> None:
    """train works on the UTF-8 bytes of any text"""
    two, three, four = _wide(trial)
    _train(trial, (f"{two}a{two}", 1), (f"{three}{four} {four}{three}", 4), (" A  a A  a\n", 4))
    _compare(trial, "train", _prose(trial, 50), 256 + 16)


@check(trains_on_bytes)
def large_vocabulary(trial: Trial) -> None:
    """train can learn more than 256 merges"""
    text = "".join(trial.random.choices(string.printable, k=280))
    trial.compare("train", text, 514, evidence=False)  # too slow to try every mistake on


@check()
def merges_everywhere(trial: Trial) -> None:
    """encode replaces a pair everywhere, from left to right"""
    _encode(trial, ("abcabd", "a+b"), ("cab", "a+b"), ("aaa", "a+a"), ("baaaaab", "a+a"), ("abab", "c+d a+b"))


@check(merges_everywhere)
def learned_order(trial: Trial) -> None:
    """encode applies merges in the order they were learned"""
    _encode(
        trial,
        ("abc", "b+c a+b"),
        ("abc", "a+b b+c"),
        ("ababeabc", "b+c a+b"),
        ("abcebc", "b+c a+b"),
        ("abcdabc", "a+b ab+c abc+d"),
        ("abcd", "c+d a+b ab+c"),
        ("aaaaaaa", "a+a aa+aa aa+a"),
    )


@check(learned_order)
def encodes_any_text(trial: Trial) -> None:
    """encode takes any text: empty, unseen or not ASCII"""
    _encode(trial, ("", "a+b"), ("a", "a+b"), ("ab", ""), ("ab", "a+b"), (" ab ".join(_wide(trial)), "a+b"))
    _compare(trial, "encode", "\ufeffe\u0301\r\n", [(13, 10)])  # nothing is dropped or normalised
    # As digits, 256 ends in 56 and 100 starts with 10.
    _compare(trial, "encode", "abc8d", [(97, 98), (56, 99), (56, 10)])
    _compare(trial, "encode", f" {_prose(trial, 40)}\n", trial.reference("train", _prose(trial, 50), 256 + 16))


@check()
def expands(trial: Trial) -> None:
    """decode expands each id into its bytes"""
    merges = _spelled(_letters(trial), "a+b ab+c d+abc dabc+ab")
    for ids in ([256, 33], [257], [32, 259, 10, 258, 72, 0, 32], []):
        trial.compare("decode", ids, merges)
    trial.compare("decode", [104, 105], [])
    passed_so_far = not trial.failure
    trial.compare("decode", [257, 256], _spelled(_letters(trial), "e+f f+ef"))
    if passed_so_far and trial.failure and trial.records[-1].got == trial.reference("decode", [257, 256], merges):
        trial.failure.mistake = "bpe-table-outlives-its-merges"


@check(expands)
def split_characters(trial: Trial) -> None:
    """decode joins a character that is split over several ids"""
    two, three, four = (list(character.encode()) for character in _wide(trial))
    trial.compare("decode", two, [])
    trial.compare("decode", list("\ufeffe\u0301\r\n".encode()), [])  # nothing is dropped or normalised
    trial.compare("decode", [256, three[2], 257], [(three[0], three[1]), (two[0], two[1])])
    trial.compare("decode", [four[0], 256, 257], [(four[1], four[2]), (four[3], 33)])


@check(split_characters)
def invalid_bytes(trial: Trial) -> None:
    """bytes that are not valid UTF-8 become U+FFFD"""
    three = _wide(trial)[1].encode()
    trial.compare("decode", [104, three[1], 105], [])
    trial.compare("decode", [*three, 256], [(three[0], three[1])])
    # No text holds the bytes from 245 up, so only a model's ids reach them.
    trial.compare("decode", [254, 104, 255, 256], [(104, 105)])
    trial.compare("decode", [*range(257)], [(1, 2)])


@check(encodes_any_text, invalid_bytes)
def many_merges(trial: Trial) -> None:
    """encode and decode reach ids past 511, and leave their lists unchanged"""
    merges = [*((first, second) for first in range(20) for second in range(13)), (97, 98), (516, 99)]
    for function, given in (("encode", "abc ab"), ("decode", [517, 32, 516])):
        trial.compare(function, given, merges)
        if not trial.failure and trial.run(function, given, merges, via=probes.changes_a_list, like=True):
            raise Failure(f"After a call of {function}, a list that it was given is different. Work on a copy.")
