"""What a long command says when it is stopped."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        logger.info("Stopped. To go on from the last finished epoch, add --resume.")
        raise
