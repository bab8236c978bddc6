"""The HTML report, from results built by hand."""

import html
import json
import math
import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

from gptkata.grader.reports.html import render_fragment, render_run
from gptkata.grader.results import CheckResult, Picture, RunResult, StepResult

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE_WIDTH = 360
WEIGHTS = [[1 / (i + 1) if j <= i else 0.0 for j in range(6)] for i in range(6)]
LOCATION = "  step4_block.py, line 21, in forward\n    x = x + self.attn(self.norm1(x))"
ODD_NUMBERS = [math.nan, math.inf, -math.inf, 1e308, -1e308, 3e38, -7.5, 5e-324, 10**400, None, "seven"]

both_forms = pytest.mark.parametrize("render", [render_run, render_fragment])
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@dataclass
class Element:
    tag: str
    attributes: dict
    text: str = ""
    classes: list = field(default_factory=list)


class Page(HTMLParser):
    """Every element of a page, each with all the text inside it."""

    def __init__(self, source):
        super().__init__()
        self.elements, self.unclosed = [], []
        self.feed(source)
        assert not self.unclosed

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.elements.append(Element(tag, attributes, classes=attributes.get("class", "").split()))
        if tag != "meta":
            self.unclosed.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.unclosed.pop().tag == tag

    def handle_data(self, data):
        for element in self.unclosed:
            element.text += data

    def find(self, tag_or_class):
        return [element for element in self.elements if tag_or_class in (element.tag, *element.classes)]

    def texts(self, tag_or_class):
        return [" ".join(element.text.split()) for element in self.find(tag_or_class)]


def step(number, title, status, *checks, **more):
    return StepResult(f"step{number}", title, f"step{number}_{title}.py", status, list(checks), **more)


def run_of(check):
    return RunResult(7, [step(2, "mask", check.status, check)])


def drawn(kind, series):
    return Page(render_run(run_of(CheckResult("a check", "fail", pictures=[Picture(kind, "A picture", series)]))))


def typical_run():
    leaky = [[0.5, 0.5, 0, 0, 0, 0], [math.nan] * 6, [1 / 3, 1 / 3, 1 / 3, 2e-4, -1.25, 12000.0], *WEIGHTS[3:]]
    parts = {"token table": 9024, "position table": 6144, "blocks": 447360, "final norm": 192}
    losses = [4.56 * math.exp(-((i / 14) ** 1.5)) for i in range(41)]
    scale = CheckResult(
        "scores are scaled by the head size",
        "fail",
        "Your output matches dividing by √24, the model's width. Each dot product adds up only 6 terms.\n"
        "Look at what `q.size(-1)` is after the heads are split.",
        {"scale-by-width": "scaled by the width, not the head size"},
        prints="scores torch.Size([2, 4, 6, 6])",
        pictures=[Picture("grids", "Attention weights", {"yours": leaky, "expected": WEIGHTS})],
    )
    count = Picture("bars", "Parameters by part", {"yours": parts | {"head": 9024}, "expected": parts})
    falls = Picture("curve", "Loss on one batch", {"loss": losses, "ln V": [4.543]})
    blows_up = Picture("curve", "Loss on one batch", {"loss": [4.5, 3, 9, 31, 58, *[math.nan] * 9], "ln V": [4.543]})
    steps = [
        step(2, "mask", "pass", CheckResult("rows sum to one", "pass")),
        step(3, "attention", "fail", CheckResult("output has the input's shape", "pass"), scale,
             uses={"step2": "yours"}),
        step(4, "block", "error", CheckResult("it runs", "error", f"It crashed.\n{LOCATION}"),
             CheckResult("norms come first", "skip"), uses={"step2": "yours", "step3": "kit"}),
        step(5, "model", "fail", CheckResult("the count is 462,720", "fail", measured="471,744", pictures=[count])),
        step(7, "train", "fail", CheckResult("it overfits", "pass", measured="0.031 after 40 steps", pictures=[falls]),
             CheckResult("the loss stays finite", "fail", pictures=[blows_up])),
        step(8, "sample", "todo", CheckResult("rows sum to one", "todo", "Not written yet.")),
    ]  # fmt: skip
    return RunResult(1234, steps)


def run_saying(text):
    """A run with `text` in every place that holds text."""
    pictures = [
        Picture("grids", text, {text: [[text]], "expected": [[1.0]]}),
        Picture("curve", text, {text: [1.0, text], f"{text} ": [2.0]}),
        Picture("bars", text, {text: {text: 3}, "expected": {text: text}}),
    ]
    check = CheckResult(text, "fail", f"{text}\n`{text}`\n  {text}", {text: text}, text, text, pictures)
    return RunResult(7, [StepResult(text, f"{text}!", text, "fail", [check], {text: "kit"})])


def test_the_summary_links_to_each_step():
    page = Page(render_run(typical_run()))
    assert page.texts("h1") == ["1 of 6 steps passed"]
    assert page.texts("a")[1] == "✗ fail step3 attention 1 of 2 checks"
    assert [a.attributes["href"] for a in page.find("a")] == [f"#{s.attributes['id']}" for s in page.find("section")]


@both_forms
def test_everything_about_a_step_is_shown(render):
    page = Page(render(typical_run()))
    assert {"--seed 1234", "q.size(-1)"} <= set(page.texts("code"))
    assert "step4_block.py ran on your step2, the kit's step3." in page.texts("source")
    assert page.texts("mistake") == ["Mistake: scaled by the width, not the head size"]
    assert page.texts("measured") == ["471,744", "0.031 after 40 steps"]
    assert [pre.text for pre in page.find("pre")] == ["\nscores torch.Size([2, 4, 6, 6])", LOCATION]
    assert set(page.texts("badge")) == {"✓ pass", "✗ fail", "○ to do", "! error", "– skipped"}


@both_forms
@pytest.mark.parametrize("text", ["</pre></title><script>alert(1)</script>", '" onclick="x', "&lt; {{ 7 * 7 }} <!--"])
def test_untrusted_text_stays_text(render, text):
    def outline(page):
        return [(element.tag, list(element.attributes)) for element in page.elements]

    page = Page(render(run_saying(text)))
    assert outline(page) == outline(Page(render(run_saying("plain"))))
    assert page.texts("pre") == [text, text]


@both_forms
def test_unprintable_characters_are_spelled_out(render):
    source = render(run_saying("\ud800 \x00 \x1b[31m \u202e é😀")).encode("utf-8")
    assert Page(source.decode()).texts("measured") == [r"\ud800 \x00 \x1b[31m \u202e é😀"]


@both_forms
def test_nothing_is_fetched_or_run(render):
    source = render(typical_run())
    assert not re.search(r"""://|url\(|@import|<(script|link|img|iframe)|\bsrc=|href="[^#]""", source)


def test_a_fragment_keeps_to_itself():
    page = Page(render_fragment(typical_run()))
    assert "gptkata" in page.elements[0].classes
    assert not any("id" in element.attributes or element.tag in ("html", "body") for element in page.elements)
    css = re.sub(r"/\*.*?\*/|@media[^{]*\{", "", page.find("style")[0].text)
    selectors = [selector.strip() for rule in re.findall(r"([^{}]+)\{", css) for selector in rule.split(",")]
    assert selectors and all(re.match(r"\.gptkata($|[ .])", selector) for selector in selectors)


def test_grids_mark_only_the_cells_that_differ():
    page = drawn("grids", {"yours": [[1 + 1e-7, 2e-4], [math.nan, 0.5]], "expected": [[1, 0], [0.5, 0.5]]})
    assert page.texts("differs") == ["2e-4", "NaN", "0", "0.50"]


def test_a_curve_breaks_where_the_loss_is_not_finite():
    page = drawn("curve", {"loss": [4.5, 4.0, math.nan, math.inf, 1.0, 0.5], "ln V": [4.543]})
    assert page.find("trace")[0].attributes["d"].count("M") == 2
    assert len(page.find("gap")) == 2
    assert page.texts("label") == ["ln V = 4.54"]
    assert "the first at step 2" in page.texts("figure")[0]


def test_bars_give_the_numbers_and_name_the_parts_that_differ():
    page = drawn("bars", {"yours": {"blocks": 18048, "head": 9024}, "expected": {"blocks": 18048}})
    assert page.texts("bars") == ["blocks yours 18,048 expected 18,048 head ≠ differs yours 9,024 expected 0"]
    assert [bar.attributes["style"] for bar in page.find("bar")][1:] == ["width: 100.0%", "width: 50.0%", "width: 0.0%"]


@pytest.mark.parametrize("values", [[], [0, 0], ODD_NUMBERS, *([odd, odd] for odd in ODD_NUMBERS), [math.nan]])
def test_odd_numbers_never_reach_a_coordinate(values):
    pages = [
        drawn("grids", {"yours": [values] if values else [], "expected": WEIGHTS}),
        drawn("curve", {"loss": values, "ln V": values[:1]}),
        drawn("bars", {"yours": {str(i): value for i, value in enumerate(values)}, "expected": {}}),
    ]
    for element in (element for page in pages for element in page.elements):
        for name in ("d", "x", "y", "style"):
            assert not re.search("nan|inf", element.attributes.get(name, ""))


def test_a_run_of_no_steps_still_makes_a_page():
    assert Page(render_run(RunResult(0, []))).texts("h1") == ["0 of 0 steps passed"]


def chromium(folder, *arguments, dark):
    flags = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
        --disable-component-update --disable-sync""".split()
    flags += [f"--user-data-dir={folder / 'profile'}", f"--blink-settings=preferredColorScheme={0 if dark else 1}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    return subprocess.run([CHROMIUM, *flags, *arguments], capture_output=True, check=True, timeout=90).stdout.decode()


def measure_on_a_phone(source, folder, dark):
    """A headless window can't be as narrow as a phone, so the report goes in a frame that is."""
    script = """
        const page = this.contentDocument, root = page.documentElement;
        document.body.textContent = JSON.stringify({
            window: this.contentWindow.innerWidth,
            overflow: root.scrollWidth - root.clientWidth,
            clipped: [...page.querySelectorAll('.grids, .bars')].filter(e => e.scrollWidth > e.clientWidth).length,
            background: getComputedStyle(page.body).backgroundColor.match(/[0-9]+/g).map(Number),
        });
    """
    holder = folder / "holder.html"
    frame = f'<iframe width="{PHONE_WIDTH}" srcdoc="{html.escape(source)}" onload="{html.escape(script)}"></iframe>'
    holder.write_text(f'<meta charset="utf-8">{frame}', encoding="utf-8")
    return json.loads(Page(chromium(folder, "--dump-dom", holder.as_uri(), dark=dark)).texts("body")[0])


@needs_chromium
@pytest.mark.parametrize("dark", [False, True], ids=["light", "dark"])
def test_the_page_fits_a_phone_and_follows_its_colour_scheme(tmp_path, dark):
    run = typical_run()
    run.steps += run_saying("unbroken" * 40).steps
    seen = measure_on_a_phone(render_run(run), tmp_path, dark)
    assert (seen["window"], seen["overflow"], seen["clipped"]) == (PHONE_WIDTH, 0, 0)
    assert len(seen["background"]) == 3  # a fourth number would mean that it is transparent
    assert max(seen["background"]) < 60 if dark else min(seen["background"]) > 200
