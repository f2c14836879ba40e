"""Records where a program's time goes, as tables and as Chrome traces."""

from . import utils
from ._enums import ProfilerState, ProfilerTarget, SortedKeys, SummaryView, TracerEventType
from .profiler import Profiler, export_chrome_tracing, export_protobuf, make_scheduler
from .utils import RecordEvent, load_profiler_result

__all__ = [
    "Profiler",
    "ProfilerState",
    "ProfilerTarget",
    "RecordEvent",
    "SortedKeys",
    "SummaryView",
    "TracerEventType",
    "export_chrome_tracing",
    "export_protobuf",
    "load_profiler_result",
    "make_scheduler",
    "utils",
]
