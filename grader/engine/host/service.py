"""Answers commands: over standard input and output for one owner, or over a private socket for many."""

import contextlib
import json
import os
import socket
import threading
import time
import traceback
from dataclasses import asdict
from typing import IO, Any

from gptkata.grader.engine.host.freshness import fingerprint
from gptkata.grader.engine.host.pool import Pool
from gptkata.grader.engine.judge.grading import Judge
from gptkata.grader.engine.request import Request, as_line
from gptkata.grader.results import GraderFault

_REFILL_DELAY_SECONDS = 0.02  # lets the command print its result before the cores get busy again


class Service:
    def __init__(self, pool: Pool, loaded: object, steps_at_once: int | None) -> None:
        self.pool, self.judge = pool, Judge(pool, steps_at_once)
        self.loaded = loaded
        self.started = self.last_used = time.time()
        self.retiring = False

    def _answer(self, message: dict[str, Any], cancelled: threading.Event) -> dict[str, Any]:
        if message["ask"] == "status":
            return {"pid": os.getpid(), "started": self.started, "unconfined": self.pool.confinement_obstacle}
        try:
            return {"result": asdict(self.judge.grade(Request.from_dict(message["request"]), cancelled))}
        except GraderFault as fault:
            return {"fault": str(fault)}
        except Exception:
            return {"fault": traceback.format_exc()}

    def _reply(self, message: dict[str, Any], replies: IO[bytes], cancelled: threading.Event) -> None:
        answer = self._answer(message, cancelled)
        self.retiring |= "fault" in answer and not cancelled.is_set()  # whatever broke, a new host starts clean
        with contextlib.suppress(OSError, ValueError):  # the command has gone
            replies.write(as_line(answer))
            replies.flush()
        if message["ask"] == "grade":
            self.last_used = time.time()
            time.sleep(_REFILL_DELAY_SECONDS)
            with contextlib.suppress(OSError):  # the host is closing
                self.pool.refill()

    def converse(self, messages: IO[bytes], replies: IO[bytes]) -> None:
        """Returns when the other side hangs up, which also cancels the work it was waiting for."""
        cancelled = threading.Event()
        with contextlib.suppress(OSError):
            for line in messages:
                threading.Thread(target=self._reply, args=(json.loads(line), replies, cancelled), daemon=True).start()
        cancelled.set()

    def _converse_on(self, connection: socket.socket) -> None:
        with contextlib.suppress(OSError), connection, connection.makefile("rwb") as stream:
            self.converse(stream, stream)  # type: ignore[arg-type]

    def listen(self, listener: socket.socket, idle_seconds: float) -> None:
        """Serve until idle or out of date. A command that is hung up on starts a new host."""
        listener.settimeout(min(idle_seconds, 5))
        conversations: list[threading.Thread] = []
        while True:
            conversations = [thread for thread in conversations if thread.is_alive()]
            try:
                connection, _ = listener.accept()
            except TimeoutError:
                if not conversations and time.time() - self.last_used > idle_seconds:
                    break
                continue
            if self.retiring or not self.pool.launcher.is_alive() or fingerprint() != self.loaded:
                listener.close()
                connection.close()
                break
            conversations.append(threading.Thread(target=self._converse_on, args=(connection,), daemon=True))
            conversations[-1].start()
        listener.close()
        for thread in conversations:
            thread.join()
