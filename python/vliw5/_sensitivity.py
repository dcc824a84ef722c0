"""How much a result, or the order of two, rests on assumed and fitted parameters."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError
from ._files import Path
from ._kernel import Kernel
from ._keys import flatten, nest
from ._rerun import rerun

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[float], object] | None


class Sensitivity:
    """What `sensitivity` or `ranking` found. It prints as a report."""

    stats: dict[str, Any]
    """The `sensitivity` object of `vliw5 run --sensitivity --json`. A ranking adds `first`, `second` and `survives`."""

    def __init__(self, runs: list[tuple[Kernel | Path, Mapping[str, Any]]], key: str, progress: Progress) -> None:
        reruns = [rerun(target, keywords) for target, keywords in runs]
        figures, trials, skipped, self._text = _core.sensitivity(
            [(run, device._core) for run, device in reruns], str(key), progress
        )
        self.stats = nest(figures | {"trials": trials, "skipped": skipped})

    @property
    def trials(self) -> pd.DataFrame:
        """A row for each value tried, the largest change first."""
        import pandas as pd

        return pd.DataFrame(self.stats["trials"])

    @property
    def survives(self) -> bool:
        """Of a ranking: whether the two keep their order at every value tried, alone and together."""
        if "survives" not in self.stats:
            raise AttributeError("only a ranking of two configurations can survive: see vliw5.ranking")
        return bool(self.stats["survives"])

    def __repr__(self) -> str:
        return self._text.rstrip()


def sensitivity(target: Kernel | Path, *, key: str = "seconds", progress: Progress = None, **run: Any) -> Sensitivity:
    """Runs the target again at both ends of each assumed or fitted parameter's plausible range.

    `run` holds the keywords of `vliw5.run`, with `chip` and `set`. `key` is the result key to follow. `progress` is
    called now and then with the share that is done.
    """
    return Sensitivity([(target, run)], key, progress)


def ranking(
    target: Kernel | Path,
    first: Mapping[str, Any],
    second: Mapping[str, Any],
    *,
    key: str = "seconds",
    progress: Progress = None,
    **run: Any,
) -> Sensitivity:
    """Whether the order of two configurations survives the assumed and fitted parameters' plausible ranges.

    `first` and `second` hold what differs: keywords of `vliw5.run`, such as `{"set": {"l1.kib": 16}}` or
    `{"chip": "hd4870"}`, or another `target`. `run` holds what they share; its `set` is merged with theirs.
    """
    runs: list[tuple[Kernel | Path, Mapping[str, Any]]] = []
    for own in (first, second):
        if not isinstance(own, Mapping) or any("." in str(name) for name in own):
            raise InputError(
                f'a configuration is like {{"chip": "hd4870", "set": {{"simd.count": 8}}}}, which {own!r} is not'
            )
        keywords = {**run, **own}
        if isinstance(run.get("set"), Mapping) and isinstance(own.get("set"), Mapping):
            keywords["set"] = flatten(run["set"]) | flatten(own["set"])
        runs.append((keywords.pop("target", target), keywords))
    return Sensitivity(runs, key, progress)
