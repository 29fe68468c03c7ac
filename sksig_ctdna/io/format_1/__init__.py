"""Format 1, which release 0.2.0 wrote, turned into the data of format 2.

Nothing here imports an estimator. The constants that were part of that release's code are filled in as values.
"""

from ._document import migrate as migrate
