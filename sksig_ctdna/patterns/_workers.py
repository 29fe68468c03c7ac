"""Running the chunks of a long search through joblib, with a progress bar."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed

Result = TypeVar("Result")

_SECONDS_BEFORE_PROGRESS = 5


@dataclass(frozen=True)
class Workers:
    """How chunks are run. Results come back in order, so they do not depend on `n_jobs`."""

    n_jobs: int | None
    progress: bool

    def map(self, title: str, function: Callable[..., Result], tasks: Iterable[Any], count: int) -> list[Result]:
        """Call the function on each of `count` tuples of arguments."""
        from tqdm import tqdm

        parallel = Parallel(self.n_jobs, prefer="threads", return_as="generator", batch_size=1)
        results = parallel(delayed(function)(*task) for task in tasks)
        options = {"delay": _SECONDS_BEFORE_PROGRESS, "leave": False, "disable": not self.progress}
        return list(tqdm(results, title, count, unit="chunk", **options))
