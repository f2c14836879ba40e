"""Chrome's trace format, which Perfetto and chrome://tracing show."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..base.replacing import replacing
from .events import Event, Work


def write(
    path: str | os.PathLike[str],
    events: Iterable[Event],
    threads: Mapping[int, str],
    extra: Mapping[str, str],
) -> None:
    process = os.getpid()
    entries: list[dict[str, Any]] = [
        {"name": "thread_name", "ph": "M", "pid": process, "tid": thread, "args": {"name": name}}
        for thread, name in threads.items()
    ]
    for event in sorted(events, key=lambda event: (event.start, -event.end)):
        args = event.work._asdict() if event.work else {"shapes": event.shapes, "flops": event.flops}
        args = {key: value for key, value in args.items() if key != "weights" and (value or event.work)}
        name = f"{event.name}: {event.work.ops}" if event.work else event.name
        times = {"ts": event.start / 1e3, "dur": (event.end - event.start) / 1e3}
        place = {"pid": process, "tid": event.thread}
        entries.append({"name": name, "cat": event.category, "ph": "X", **times, **place, "args": args})
    document = {"displayTimeUnit": "ms", "traceEvents": entries, "ExtraInfo": dict(extra)}
    with replacing(Path(path)) as stream:
        stream.write(json.dumps(document).encode())


def read(path: str | os.PathLike[str]) -> tuple[list[Event], dict[int, str], dict[str, str]]:
    """Return what `write` was given."""
    events, threads = [], {}
    try:
        document = json.loads(Path(path).read_bytes())
        for entry in document["traceEvents"]:
            args, thread = entry["args"], int(entry["tid"])
            if entry["ph"] == "M":
                threads[thread] = args["name"]
                continue
            start = round(entry["ts"] * 1e3)
            event = Event(entry["name"], entry["cat"], start, start + round(entry["dur"] * 1e3), thread)
            details = {"name": args["kernel"], "work": Work(**args)} if "kernel" in args else args
            events.append(event._replace(**details))
        return events, threads, document["ExtraInfo"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not a JSON trace that yuloh's profiler wrote.") from error
