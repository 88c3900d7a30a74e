from hits.channels.base import Channel


class Files(Channel):
    """Vendors and offline annotators, who get a CSV file and send one back."""

    name, title = "files", "Files"
    notice = "For vendors and offline annotators: items go out as CSV, and answers come back."
