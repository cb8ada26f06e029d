"""pytest-benchmark's records as ratios to radcore, from the least time of each."""

from collections import defaultdict

from .records import duration
from .workloads import CASES


def least_times(records):
    """{case: {contender: seconds}}."""
    times = defaultdict(dict)
    for record in records:
        name, who = record["params"]["name"], record["params"]["who"]
        times[name][who] = min(record["stats"]["min"], times[name].get(who, float("inf")))
    return dict(times)


def times_faster(ratio):
    return f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×" if ratio >= 2 else f"{ratio:.2f}×"


def ratio_table(records):
    """A Markdown table. A ratio below its target is in bold."""
    peaks = {r["params"]["name"]: r["extra_info"]["peak_bytes"] for r in records if "peak_bytes" in r["extra_info"]}
    lines = ["| Case | radcore | Times faster than (target) | Reads | Peak MB |", "|---|---|---|---|---|"]
    for name, times in least_times(records).items():
        own, floor, parts = times.pop("radcore", None), times.pop("floor", None), []
        if own is None:
            continue
        for who, seconds in times.items():
            target = CASES[name].targets.get(who)
            text = f"{'NumPy' if who == 'numpy' else who} {times_faster(seconds / own)}" + (
                f" ({target:g})" if target else ""
            )
            parts.append(f"**{text}**" if target and seconds / own < target else text)
        reads = f"{own / floor:.1f}" if floor else ""
        lines.append(f"| {name} | {duration(own)} | {', '.join(parts)} | {reads} | {peaks[name] / 1e6:.2f} |")
    return "\n".join(lines)
