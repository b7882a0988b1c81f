"""Sends batches in payload layout 2, and keeps track of the tables that the engine holds."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ringmill.rings import Ring
from ringmill_overlay.driver import Link, PlainWords, Rows
from ringmill_overlay.engines._grouping import Groups
from ringmill_overlay.engines._limbs import Limb, limbs_of
from ringmill_overlay.engines._ring_batch import RingBatch
from ringmill_overlay.engines.iterative._packets import Op, count_fields, ring_fields, too_small
from ringmill_overlay.engines.iterative._parameters import Parameters
from ringmill_overlay.engines.iterative._plans import Packet, Planner
from ringmill_overlay.engines.iterative._tables import all_tables, scale_of, tables_needed

# Planning a batch takes a board's processor about as long as packing it, so plans are remembered.
_PLANS = 32
_LONGEST_PLAN = 1 << 16  # numbers of operands, in one that is remembered

_NO_SCALE = PlainWords(np.zeros(1, np.uint64))
_NO_REPLY = PlainWords(np.empty(0, np.uint64))


class Setting(NamedTuple):
    """What all the requests of one operation and one modulus have in common."""

    op: int
    fields: int
    scale: PlainWords
    tables: int
    pairs: bool
    ways: int
    field_bits: int


class Layout2:
    def __init__(self, engine: Parameters) -> None:
        self._engine = engine
        self._setting = lru_cache(maxsize=128)(self._new_setting)
        self._plans: dict[Hashable, list[Packet]] = {}
        self._held_limb: Limb | None = None
        self._held_tables = 0

    def forget_tables(self) -> None:
        self._held_limb, self._held_tables = None, 0

    def products_in_a_packet(self, limb: Limb, link: Link, blocks: int) -> int:
        planner = self._planner(self._setting(Op.MATVEC, limb, False), limb.n, link)
        return planner.products_in_a_packet(blocks)

    def transform(self, op: Op, batch: RingBatch) -> None:
        self._in_each_limb(op, batch, "transform", lambda planner: planner.transforms(batch.count))

    def inner_products(
        self, op: Op, batch: RingBatch, grouping: Callable[[RingBatch], Sequence[Groups]]
    ) -> None:
        def plan(planner: Planner) -> Iterator[Packet]:
            for groups in grouping(batch):
                yield from planner.inner_products(groups)

        self._in_each_limb(op, batch, grouping, plan)

    def sums(self, subtracts: bool, batch: RingBatch) -> None:
        def plan(planner: Planner) -> Iterator[Packet]:
            return planner.sums(batch.pairs(), subtracts)

        self._in_each_limb(Op.SUM, batch, subtracts, plan)

    def ready_for(self, op: Op, ring: Ring, index: int, link: Link) -> Setting:
        """Return the setting for one of the ring's limbs, having sent any tables that it lacks."""
        if op is Op.SUM:
            q = ring.moduli[index]
            ways, bits = self._engine.ways(q), self._engine.field_bits(q)
            fields = ring_fields(ring.n, q, narrow=ways == 2)
            return Setting(Op.SUM.value, fields, _NO_SCALE, 0, False, ways, bits)
        limb = limbs_of(ring)[index]
        setting = self._setting(op, limb, ring.order == "natural")
        if limb != self._held_limb:
            self.forget_tables()  # as the engine may, even if this request needs none
        if setting.tables > self._held_tables:
            self._load_tables(setting, limb, link)
        return setting

    def _in_each_limb(
        self, op: Op, batch: RingBatch, work: Hashable, plan: Callable[[Planner], Iterable[Packet]]
    ) -> None:
        for index in range(len(batch.ring.moduli)):
            setting = self.ready_for(op, batch.ring, index, batch.link)
            _send(setting, batch, index, self._planned(setting, batch, work, plan))

    def _new_setting(self, op: Op, limb: Limb, natural: bool) -> Setting:
        ways, bits = self._engine.ways(limb.q), self._engine.field_bits(limb.q)
        # Among products, only that of transformed pairs cares where a value stands.
        reorders = op in (Op.NTT, Op.INTT) or (op is Op.MATVEC_NTT and limb.pairs)
        fields = ring_fields(limb.n, limb.q, limb.pairs, ways == 2, natural and reorders)
        scale = scale_of(op, limb, self._engine.radix(limb.q))
        word = PlainWords(np.array([scale | scale << 16 if ways == 2 else scale], np.uint64))
        tables = tables_needed(op, limb.pairs)
        return Setting(op.value, fields, word, tables, limb.pairs, ways, bits)

    def _planner(self, setting: Setting, n: int, link: Link) -> Planner:
        form = setting.pairs, setting.ways, setting.field_bits
        return Planner(self._engine, n, *form, link.packet_words, link.max_words)

    def _planned(
        self,
        setting: Setting,
        batch: RingBatch,
        work: Hashable,
        plan: Callable[[Planner], Iterable[Packet]],
    ) -> list[Packet]:
        link, n = batch.link, batch.ring.n
        key = work, batch.shapes(), n, setting.pairs, setting.ways, link.max_words
        packets = self._plans.get(key)
        if packets is None:
            packets = list(plan(self._planner(setting, n, link)))
            if sum([packet.operands.size for packet in packets]) <= _LONGEST_PLAN:
                if len(self._plans) == _PLANS:
                    del self._plans[next(iter(self._plans))]
                self._plans[key] = packets
        return packets

    def _load_tables(self, setting: Setting, limb: Limb, link: Link) -> None:
        tables = all_tables(limb, self._engine.radix(limb.q))
        if link.store is not None:
            link.store.keep(tables)  # an RNS ring sends them for every batch
        rows = Rows([tables], limb.n, limb.q, setting.field_bits, None, link.store)
        blocks = rows.at(np.arange(setting.tables).repeat(setting.ways), setting.ways)
        if blocks.words >= link.max_words:
            raise too_small(link.max_words, limb.n)
        fields = setting.fields | count_fields(terms=setting.tables)
        link.send(Op.TABLES.value, fields, [_NO_SCALE, blocks], _NO_REPLY)
        self._held_limb, self._held_tables = limb, setting.tables


def _send(setting: Setting, batch: RingBatch, limb: int, packets: list[Packet]) -> None:
    op, ring, scale, _, _, ways, bits = setting
    operands_at, results_at = batch.operand_rows(limb, bits).at, batch.result_rows(limb, bits).at
    link = batch.link
    for fields, operands, results, continues in packets:
        reply = results_at(results, ways)
        if continues:
            link.finish()
            link.send(op, ring | fields, [scale, operands_at(operands, ways), reply], reply)
        else:
            link.send(op, ring | fields, [scale, operands_at(operands, ways)], reply)
