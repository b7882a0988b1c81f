"""Jobs, and the engines that compute them in batches.

`Job`, `Kind` and `Result` are the unions of all jobs, kinds and results. `Bytes` is bytes, a
bytearray or a memoryview. `FaultReason` is the type of `EngineError.reason`, and `OPERATION_NAMES`
lists every value that a kind's `operation` can have.

>>> from ringmill.engine import OPERATION_NAMES, HashKind, Kind
>>> isinstance(HashKind(256), Kind), OPERATION_NAMES[:4]
(True, ('hash', 'swifft', 'compress', 'multiply'))
"""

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
