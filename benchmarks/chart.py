"""One chart of every system at the largest size."""

from pathlib import Path

import matplotlib
from job import KINDS
from matplotlib.figure import Figure
from report import number
from results import LABELS, Results
from targets import largest

_OURS, _PEER, _QUIET = "#2563a8", "#b4b9c0", "#555555"
_STYLE = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "duoyi"}


def draw(results: Results, path: Path) -> None:
    size = largest(results)
    systems = [system for system in LABELS if results.rate(system, size)]
    panels = {
        "Indexing, sentences a second\nlonger is better": [results.rate(s, size) for s in systems]
    }
    for kind in KINDS:
        medians = [results.query(system, size, kind, "median") for system in systems]
        title = f"{kind.capitalize()} query, median ms\nshorter is better"
        panels[title] = [median and 1e3 * median for median in medians]
    flattered = {s for s in systems if s == "model2vec" or results.nearest(s, size) < size}
    flattered |= {"minilm"} & set(systems)
    names = [LABELS[system] + " *" * (system in flattered) for system in systems]
    colours = [_OURS if name.startswith("duoyi") else _PEER for name in names]
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(9, 1.3 + 0.3 * len(names)), layout="constrained")
        each = figure.subplots(1, len(panels), sharey=True)
        for axes, (title, values) in zip(each, panels.items(), strict=True):
            bars = axes.barh(names, values, 0.65, color=colours)
            axes.bar_label(bars, list(map(number, values)), padding=3)
            axes.set_title(title, loc="left", fontsize=9)
            axes.set_xticks([])
            axes.tick_params(length=0)
            axes.margins(x=0.25)
            axes.spines[["top", "right", "bottom"]].set_visible(False)
        each[0].invert_yaxis()
        note = f"{size:,} sentences; {results.data['machine']}."
        if flattered:
            note += " * Measured in part on fewer, in its favour."
        figure.supxlabel(note, fontsize=8, color=_QUIET)
        figure.savefig(path, metadata={"Date": None})
