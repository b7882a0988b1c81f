"""The way from a job to an engine and back."""

from ringmill_service.scheduling.backend import Backend
from ringmill_service.scheduling.batching import Caller
from ringmill_service.scheduling.chaining import Chain
from ringmill_service.scheduling.fan_out import compute
from ringmill_service.scheduling.health import Health
from ringmill_service.scheduling.memory import Claim, MemoryBudget
from ringmill_service.scheduling.operand_cache import ENTRY_BYTES, Entry, OperandCache
from ringmill_service.scheduling.program_plans import ProgramPlan
from ringmill_service.scheduling.program_runs import ProgramRunner, StepError
from ringmill_service.scheduling.ring_cache import RingCache
from ringmill_service.scheduling.routing import Router
from ringmill_service.scheduling.scheduler import Scheduler
from ringmill_service.scheduling.tables import TableMeter
from ringmill_service.scheduling.work import likely_workspace_bytes
from ringmill_service.scheduling.workspaces import ALWAYS_SERVED_N, Workspaces

__all__ = [
    "ALWAYS_SERVED_N",
    "ENTRY_BYTES",
    "Backend",
    "Caller",
    "Chain",
    "Claim",
    "Entry",
    "Health",
    "MemoryBudget",
    "OperandCache",
    "ProgramPlan",
    "ProgramRunner",
    "RingCache",
    "Router",
    "Scheduler",
    "StepError",
    "TableMeter",
    "Workspaces",
    "compute",
    "likely_workspace_bytes",
]
