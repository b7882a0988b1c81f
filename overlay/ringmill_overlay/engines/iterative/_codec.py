"""Ring jobs to the engine's requests and back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, cast

from numpy.typing import NDArray

from ringmill.engine import Job, Kind, Result, RingJob, RingKind
from ringmill.programs import ProgramJob
from ringmill.rings import Ring
from ringmill_overlay.driver import Link, Workload
from ringmill_overlay.engines._limbs import limbs_of
from ringmill_overlay.engines._random_jobs import random_job
from ringmill_overlay.engines._ring_batch import RingBatch, run_batch
from ringmill_overlay.engines.iterative._chains import Chains
from ringmill_overlay.engines.iterative._layout1 import Layout1
from ringmill_overlay.engines.iterative._layout2 import Layout2
from ringmill_overlay.engines.iterative._packets import Op
from ringmill_overlay.engines.iterative._parameters import Parameters
from ringmill_overlay.engines.iterative._samples import known_answers, typical_ring, workloads

_LONG_BATCH = 8  # blocks
_SUMS = ("add", "subtract")


class Codec:
    """The host reduces and cuts into packets. All the arithmetic is the engine's."""

    def __init__(self, abilities: int) -> None:
        self._engine = engine = Parameters.from_abilities(abilities)
        self._layout = layout = Layout1(engine) if engine.layout == 1 else Layout2(engine)
        self._unmet = lru_cache(maxsize=64)(engine.unmet_requirement)
        self.operations: dict[str, Callable[..., None]] = {
            "multiply": partial(self._multiply, Op.MATVEC),
            "pointwise": partial(self._multiply, Op.MATVEC_NTT),
            "ntt": partial(layout.transform, Op.NTT),
            "intt": partial(layout.transform, Op.INTT),
            "matvec": self._matvec,
        }
        self._chains = None
        if isinstance(layout, Layout2):
            self._chains = Chains(engine, layout)
            self.operations |= {name: partial(layout.sums, name == "subtract") for name in _SUMS}

    def why_unsupported(self, kind: Kind) -> str | None:
        unmet = self._engine.unmet_by_sums if kind.operation in _SUMS else self._unmet
        needs = unmet(cast(RingKind, kind).ring)
        return needs and f"This overlay's NTT engine takes {needs}."

    def describe(self) -> Mapping[str, object]:
        engine = self._engine
        return {
            "architecture": "iterative",
            "butterflies": engine.butterflies,
            "min_n": 1 << engine.min_log_n,
            "max_n": 1 << engine.max_log_n,
            "modulus_bits": engine.width,
            "montgomery_word_bits": engine.word_bits,
        }

    def invalidate(self) -> None:
        self._layout.forget_tables()

    def run(self, kind: Kind, jobs: Sequence[Job], link: Link) -> list[Result]:
        return run_batch(self.operations[kind.operation], kind, jobs, link)

    def run_chain(self, job: ProgramJob, link: Link) -> tuple[NDArray[Any], ...] | None:
        return None if self._chains is None else self._chains.run(job, link)

    def known_answers(self) -> Sequence[tuple[Kind, Sequence[Job]]]:
        return [(job.kind, [job]) for job in known_answers(self._engine) if self._takes(job.kind)]

    def sample_work(self) -> Sequence[Workload]:
        return [work for work in workloads(self._engine) if self._takes(work.kind)]

    def measure_cycles(self, link: Link, ring: Ring | None = None) -> Mapping[str, float]:
        """The limbs of an RNS ring run one after another, so their cycles add up."""
        ring = ring or typical_ring(self._engine)
        limbs = [
            self._measure_limb(link, Ring(ring.n, limb.q, ring.wrap, limb.root))
            for limb in limbs_of(ring)
        ]
        return {figure: sum(cycles[figure] for cycles in limbs) for figure in limbs[0]}

    def _takes(self, kind: Kind) -> bool:
        return kind.operation in self.operations and not self.why_unsupported(kind)

    def _measure_limb(self, link: Link, ring: Ring) -> Mapping[str, float]:
        def run(job: RingJob) -> None:
            self.run(job.kind, [job], link)

        run(random_job(RingKind("ntt", ring), ()))
        ntt = link.last.computing
        product = RingKind("multiply", ring)
        run(random_job(product, (), ()))
        multiply = link.last.computing

        # The difference of two packets, past the filling of the buffers, leaves out all that a
        # packet pays once.
        longest = self._layout.products_in_a_packet(limbs_of(ring)[0], link, _LONG_BATCH)
        totals = []
        for count in (longest // 2, longest):
            run(random_job(product, (count,), (count,)))
            totals.append(link.last.total)
        interval = (totals[1] - totals[0]) / (longest - longest // 2)
        return {"ntt": ntt, "multiply": multiply, "multiply_interval": interval}

    def _multiply(self, op: Op, batch: RingBatch) -> None:
        self._layout.inner_products(op, batch, RingBatch.factors)

    def _matvec(self, batch: RingBatch, domain: str, transpose: bool) -> None:
        op = Op.MATVEC_NTT if domain == "ntt" else Op.MATVEC
        batch.orient_matrices(transpose)
        self._layout.inner_products(op, batch, RingBatch.matrix_rows)
