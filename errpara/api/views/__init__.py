from errpara.api.views.campaigns import CampaignViewSet
from errpara.api.views.strays import no_such_route
from errpara.api.views.tables import TableFile, TablePages

__all__ = ["CampaignViewSet", "TableFile", "TablePages", "no_such_route"]
