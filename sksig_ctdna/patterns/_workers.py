"""Running the chunks of a long search through joblib, with a progress bar."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed

Item = TypeVar("Item")

_SECONDS_BEFORE_PROGRESS = 5


@dataclass(frozen=True)
class Workers:
    """How chunks are run. Results come back in order, so they do not depend on `n_jobs`."""

    n_jobs: int | None
    progress: bool

    def map(self, title: str, function: Callable[..., Item], tasks: Iterable[Any], count: int) -> list[Item]:
        """Call the function on each of `count` tuples of arguments."""
        parallel = Parallel(self.n_jobs, prefer="threads", batch_size=1)
        return list(parallel(delayed(function)(*task) for task in self.track(title, tasks, count)))

    def track(self, title: str, steps: Iterable[Item], count: int) -> Iterable[Item]:
        """Show progress through the steps, if they take long."""
        from tqdm import tqdm

        options = {"delay": _SECONDS_BEFORE_PROGRESS, "leave": False, "disable": not self.progress}
        tracked: Iterable[Item] = tqdm(steps, title, count, unit="chunk", **options)
        return tracked
