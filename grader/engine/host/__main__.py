"""Starts a host. The order of the imports is the point: the forker splits off before the judge is loaded."""

import gc
import json
import os
import socket
import sys
from pathlib import Path

from gptkata.grader.engine.host.freshness import fingerprint
from gptkata.grader.engine.kata import use_private_katas


def main(
    spares: int,
    fork: bool,
    listener: int | None = None,
    idle_seconds: float = 0,
    private_katas: str | None = None,
    steps_at_once: int | None = None,
    as_nobody: bool = False,
) -> None:
    loaded = fingerprint() if listener else None
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land in the replies

    gc.disable()  # importing torch makes many objects and no garbage
    from gptkata.grader.engine.host.pool import Pool

    gc.freeze()  # and collections in a worker would copy every page that holds one
    gc.enable()
    pool = Pool(spares, fork, as_nobody)
    try:
        from gptkata.grader.engine.host.service import Service

        use_private_katas(Path(private_katas) if private_katas else None)
        service = Service(pool, loaded, steps_at_once)
        if listener:
            service.listen(socket.socket(fileno=listener), idle_seconds)
        else:
            pool.refill()
            service.converse(sys.stdin.buffer, replies)
    finally:
        pool.close()
    os._exit(0)  # unloading torch takes a fifth of a second


main(**json.loads(sys.argv[1]))
