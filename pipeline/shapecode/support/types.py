"""The two loose types."""

from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]
# A file's header, a row of a table in config/, or what a user's own module is given.
Json = dict[str, Any]
