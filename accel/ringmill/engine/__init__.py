"""Jobs, and the engines that compute them in batches."""

from ringmill.engine._cpu import CpuEngine
from ringmill.engine._jobs import (
    OPERATION_NAMES,
    BlocksJob,
    Bytes,
    CompressKind,
    HashKind,
    Job,
    Kind,
    PieceJob,
    RecordsJob,
    Result,
    RingJob,
    SwifftKind,
    same_results,
)
from ringmill.engine._protocol import Engine, EngineError, FaultReason
from ringmill.rings import RingKind

__all__ = [
    "OPERATION_NAMES",
    "BlocksJob",
    "Bytes",
    "CompressKind",
    "CpuEngine",
    "Engine",
    "EngineError",
    "FaultReason",
    "HashKind",
    "Job",
    "Kind",
    "PieceJob",
    "RecordsJob",
    "Result",
    "RingJob",
    "RingKind",
    "SwifftKind",
    "same_results",
]
