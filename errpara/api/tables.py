"""Released names. The tables are defined in `errpara.datasets.tables`."""

from errpara.datasets.tables import *  # noqa: F403
