"""The figures of a campaign, and their wording for pages and terminals."""
