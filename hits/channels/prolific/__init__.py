from hits.channels.prolific.channel import Prolific

__all__ = ["Prolific"]
