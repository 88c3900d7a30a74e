"""Pressing a button whose action first shows whom it concerns, and how much."""


def shown(client, url, data):
    """What the page would send, once it shows the outcome of all that is in `data`."""
    page = client.post(url, data | {"shown": ""}).context
    return data | page["carried"]


def confirm(client, url, data, **options):
    return client.post(url, shown(client, url, data), **options)
