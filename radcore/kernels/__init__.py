"""Numba kernels: arrays in, numbers out, nothing allocated.

`kernels.name` imports Numba and compiles or loads that kernel on first use; after that it is a plain
attribute. Kernels check nothing: `radcore.inputs` has done so.
"""

import importlib
from typing import Any

_ENTRIES = {
    "anchoring": "farthest_candidate largest_bound",
    "batch_fit": "fit_batch",
    "buckets": "choose_grid",
    "comparing": "mark_side tally_side",
    "decimals": "midpoint midpoints",
    "envelopes": "fill_envelope",
    "grouping": "accumulate group_gains group_labels group_sorted pack_labels",
    "histogram": "bound_buckets collect_rows count_buckets count_columns mark_buckets restore_pruned",
    "matrices": "sum_across sum_down tally",
    "maximisers": "best_interval best_stump best_threshold best_values",
    "ordering": "pack_rows_in_buckets pack_rows_in_keys unpack_buckets unpack_order",
    "packed": "pack_rows sum_columns",
    "pairing": "keep_tallest pair_extremes",
    "ratios": "fill_ratio",
    "repeats": "gather_suspects hash_values",
    "shared_fit": "fit_shared",
    "signs": "draw_signs",
    "sampling": "draw_halves draw_points draw_rows",
    "sketched_walks": "walk_bundles",
    "small_fit": "fit_small solve_groups",
    "tariffs": "all_positive choose_tariff choose_tariffs round_gain_rows row_units",
    "tiny_fit": "fit_tiny",
    "trials": "fill_axis piecewise_trials population_trials",
    "walks": "sum_signs walk_columns walk_unions",
}
_HOME = {name: module for module, names in _ENTRIES.items() for name in names.split()}


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .compiler import entry

    inner = getattr(importlib.import_module(f"{__name__}.{_HOME[name]}"), name)
    return globals().setdefault(name, entry(inner))


def warmup() -> None:
    """Compile or load every kernel now, so that no later call waits.

    Run it while building an image. Each kernel has one signature, so this covers every input type.

    >>> import radcore as rc
    >>> rc.warmup()
    """
    for name in _HOME.keys() - globals().keys():
        __getattr__(name)
