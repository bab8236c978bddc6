"""The debrief and the interviewer's sheet as pages."""

from gptkata.grader.reports import html
from gptkata.grader.reports import interview as words
from gptkata.grader.results.interview import Debrief, Sheet


def render_debrief(debrief: Debrief) -> str:
    return html.render("debrief.html.jinja", debrief=debrief, words=words)


def render_sheet(sheet: Sheet) -> str:
    return html.render("sheet.html.jinja", sheet=sheet)
