"""Straight lists of ring operations. This interface is for ringmill's own parts."""

from ringmill.programs._axes import BatchAxis, batch_axes
from ringmill.programs._builder import ProgramBuilder
from ringmill.programs._jobs import ProgramJob, evaluate
from ringmill.programs._program import Part, Program, ShapedProgram
from ringmill.programs._steps import Call, Form, Index, placeholder

__all__ = [
    "BatchAxis",
    "Call",
    "Form",
    "Index",
    "Part",
    "Program",
    "ProgramBuilder",
    "ProgramJob",
    "ShapedProgram",
    "batch_axes",
    "evaluate",
    "placeholder",
]
