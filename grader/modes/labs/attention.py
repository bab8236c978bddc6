"""No attention, attention only, and the full GPT."""

from dataclasses import replace

from gptkata.grader.modes.labs.bench import Bench, counting_loss
from gptkata.grader.modes.training.presets import PRESETS
from gptkata.grader.modes.training.sample_options import SampleOptions
from gptkata.grader.modes.training.texts import sentences
from gptkata.grader.results.labs import Findings


def _triples(text: str) -> list[tuple[str, ...]]:
    words = text.split()
    return list(zip(words, words[1:], words[2:], strict=False))


def run(bench: Bench) -> Findings:
    plan = replace(PRESETS["words"], recipe=replace(PRESETS["words"].recipe, steps=300))
    shapes = {
        "no attention": replace(plan.shape, attention=False),
        "attention only": replace(plan.shape, feed_forward=False),
        "full GPT": plan.shape,
    }
    trainers = bench.trainers(plan, shapes)
    chart = bench.train(trainers)
    known = set(_triples(sentences()))
    figures, samples = {}, {}
    for name, trainer in trainers.items():
        written = trainer.writer.write("the baker", SampleOptions(200, seed=bench.seed))
        triples = _triples(written)
        samples[name] = " ".join(written.split()[:28])
        figures[name] = {
            "parameters": trainer.parameters,
            "loss": trainer.loss_on(trainer.corpus.train_batches),
            "% of word triples in the text": 100 * sum(triple in known for triple in triples) / len(triples),
        }
    without, only, full = (row["loss"] for row in figures.values())
    lines = [
        f"With no attention a position sees only its own word and its place, and the loss ended at {without:.2f}."
        f" Counting which word follows which gives {counting_loss(sentences().split(), 1):.2f}, and such a model can"
        " do little better, however long it trains: after “the” it has to guess.",
        f"Attention alone ended at {only:.2f}, and the full GPT at {full:.2f}. Attention is the only part that moves"
        " information between positions. Feed-forward layers add capacity, of which 160 words need little.",
    ]
    outcome = 2 if abs(without - only) <= 0.05 else int(only < without)
    return Findings(outcome, lines, figures, [chart], samples)
