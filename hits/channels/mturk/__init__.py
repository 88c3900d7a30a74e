from hits.channels.mturk.channel import MTurk

__all__ = ["MTurk"]
