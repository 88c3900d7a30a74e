"""Released names. The rows of tables are defined in `errpara.datasets.rows`."""

from errpara.api.outputs import CampaignSerializer as CampaignSerializer
from errpara.datasets.rows import *  # noqa: F403
