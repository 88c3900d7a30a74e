from errpara.campaigns.admin import accounts, campaign, entry

__all__ = ["accounts", "campaign", "entry"]
