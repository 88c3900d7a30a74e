from errpara.campaigns.admin import campaign, entry

__all__ = ["campaign", "entry"]
