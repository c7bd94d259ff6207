"""Tagging on Ray Data: `BatchTagger` for `map_batches`, and the files of `laminer tag --ray`."""

from laminer.errors import needs_extra
from laminer.integrations.ray.cluster import local_ray

with needs_extra("ray"):
    from laminer.integrations.ray.batches import BatchTagger

__all__ = ["BatchTagger", "local_ray"]
