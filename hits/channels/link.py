from hits.channels.base import Channel


class Link(Channel):
    """Your own annotators, who come by a link and whom you pay from a payout sheet."""

    name, title = "link", "Links"
