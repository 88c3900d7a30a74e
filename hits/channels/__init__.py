"""The ways in which work reaches workers. Adding one is a new class and a line here."""

from hits.channels.base import Channel, Link, Platform
from hits.channels.files import Files
from hits.channels.mturk import MTurk
from hits.channels.prolific import Prolific

CHANNELS: dict[str, Channel] = {
    channel.name: channel for channel in (Link(), Prolific(), Files(), MTurk())
}
PLATFORMS = {name: each for name, each in CHANNELS.items() if isinstance(each, Platform)}
# Link workers take the slots that have not been published anywhere.
PUBLISHABLE = [name for name in CHANNELS if name != Link.name]

__all__ = ["CHANNELS", "PLATFORMS", "PUBLISHABLE", "Channel", "Platform"]
