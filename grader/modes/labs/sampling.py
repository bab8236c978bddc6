"""Temperature and top-k on one distribution, and on the text that follows."""

from dataclasses import replace

import torch

from gptkata.grader.modes.labs.bench import SMALL_DOCS, Bench, real_words
from gptkata.grader.modes.training.sample_options import SampleOptions
from gptkata.grader.results.labs import BarChart, Findings

PROMPT = "Return the "
WAYS = {  # temperature and top-k
    "greedy": (0, None),
    "temperature 0.5": (0.5, None),
    "temperature 1": (1, None),
    "temperature 2": (2, None),
    "top-k 3": (1, 3),
}
_OUTCOMES = [0, 1, 1, 2, 3]  # of each way; which of 0.5 and 1 is ahead depends on the seed
SHOWN = 8
SAMPLE_LENGTH = 1000


def run(bench: Bench) -> Findings:
    plan = replace(SMALL_DOCS, recipe=replace(SMALL_DOCS.recipe, steps=800))
    trainers = bench.trainers(plan, {"a small model": plan.shape})
    bench.train(trainers)
    (writer,) = (trainer.writer for trainer in trainers.values())
    with torch.no_grad():
        logits = writer.model(torch.tensor([writer.encode(PROMPT)]))[:, -1]
    order = logits[0].argsort(descending=True)

    figures, samples, bars = {}, {}, {}
    for done, (name, (temperature, top_k)) in enumerate(WAYS.items(), 1):
        probs = bench.parts.get("step8", "next_token_probs")(logits, temperature, top_k)[0, order]
        written = writer.write(PROMPT, SampleOptions(SAMPLE_LENGTH, temperature, top_k, bench.seed))
        real, percent = real_words(written.removeprefix(PROMPT))
        samples[name] = written[:110]
        if temperature:
            bars[name] = [*probs[:SHOWN].tolist(), probs[SHOWN:].sum().item()]
        figures[name] = {
            "top chance": probs[0].item(),
            "entropy": abs(torch.special.entr(probs).sum().item()),
            "% real words": percent,
            "different real words": len(set(real)),
        }
        bench.progress("sampling", done, len(WAYS))

    variety = [row["different real words"] for row in figures.values()]
    best = variety.index(max(variety))
    cold, plain, hot = (figures[f"temperature {temperature}"] for temperature in (0.5, 1, 2))
    lines = [
        f"Temperature divides the logits, so the order never changes. The likeliest character had a chance of"
        f" {cold['top chance']:.0%} at 0.5, {plain['top chance']:.0%} at 1 and {hot['top chance']:.0%} at 2. Top-k"
        " cuts off the tail and keeps the ratios among the rest.",
        f"In {SAMPLE_LENGTH:,} characters, {list(WAYS)[best]} wrote {variety[best]} different real words, and"
        f" greedy {variety[0]}. At 0.5, {cold['% real words']:.0f}% of the words were real, and at 2,"
        f" {hot['% real words']:.0f}%. Cold text repeats itself, and in hot text each slip feeds the next.",
    ]
    labels = [repr(writer.decode([token])) for token in order[:SHOWN].tolist()] + ["rest"]
    chart = BarChart(f"The character after “{PROMPT}”", labels, bars)
    return Findings(_OUTCOMES[best], lines, figures, [chart], samples)
