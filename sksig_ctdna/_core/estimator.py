"""What every estimator's `fit` has in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """Make `fit` start afresh, and put the estimator back as it was if it fails or is interrupted."""

    @wraps(fit)
    def guarded(estimator: Any, *args: Any, **kwargs: Any) -> Any:
        state = vars(estimator)
        before = dict(state)
        try:
            for name in before:
                if name.endswith("_") and not name.startswith("_"):
                    del state[name]
            return fit(estimator, *args, **kwargs)
        except BaseException:
            state.clear()
            state.update(before)
            raise

    return cast(Fit, guarded)
