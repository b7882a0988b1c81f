"""The operations beyond products against Python's integers, on any rings, near any boundary."""

from math import gcd

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from accel import lattice_definition as definition
from accel.lattice_definition import array_of
from accel.ring_definition import prime_near
from accel.ring_edges import GOLDILOCKS
from accel.test_ring_properties import coefficients, moduli, operands, rings, seeds, thorough
from ringmill import Ring, convolve

pytestmark = pytest.mark.usefixtures("kernel_set")

sizes = st.sampled_from([1, 4, 32, 128, 512])
wraps = st.sampled_from(["negacyclic", "cyclic"])
any_integers = st.integers(-(2**300), 2**300) | st.integers(-600, 600)


def primes_for(n):
    return st.builds(lambda start: prime_near(start, 2 * n, 1) or GOLDILOCKS, moduli)


@st.composite
def pairs_of_rings(draw):
    """Either may be an RNS ring, and they often have factors in common."""
    n = draw(sizes)
    primes = draw(st.lists(primes_for(n), min_size=1, max_size=6, unique=True))
    bases = st.lists(st.sampled_from(primes), min_size=1, unique=True)
    factors = st.sampled_from([*primes, 2, 3, 2**20, 2**32])
    composite = st.builds(int.__mul__, factors, factors).filter(lambda q: q <= 2**64)
    return [Ring(n, draw(bases | bases | composite | moduli)) for _ in range(2)]


@st.composite
def rings_that_wrap(draw, with_a_transform=False):
    n, wrap = draw(sizes), draw(wraps)
    if not with_a_transform and draw(st.booleans()):
        return Ring(draw(st.integers(1, 600)), draw(moduli), wrap)
    primes = draw(st.lists(primes_for(n), min_size=1, max_size=3, unique=True))
    order = draw(st.sampled_from(["bit-reversed", "natural"]))
    return Ring(n, primes if draw(st.booleans()) else primes[0], wrap, order=order)


@st.composite
def integers_in(draw, ring):
    rng, size = draw(seeds), ring.modulus.bit_length() // 8 + 8
    return [int.from_bytes(rng.bytes(size), "little") % ring.modulus for _ in range(ring.n)]


def unreduced(residues, ring, rng):
    """Return the same residues as int64, with any multiples of their moduli added."""
    q = np.array(ring.q, object)[..., None]
    noise = rng.integers(-(2**63), 2**63, residues.shape).astype(object)
    return ((residues.astype(object) - noise) % q + noise - q * (noise >= 0)).tolist()


@thorough
@given(pairs_of_rings(), st.data())
def test_changes_of_modulus_are_exact_at_the_boundaries(pair, data):
    ring, to = pair
    whole, target, rng = ring.modulus, to.modulus, data.draw(seeds)
    steps = data.draw(st.lists(st.integers(0, target - 1), min_size=1, max_size=8))
    pool = definition.boundaries(whole, target, steps) + data.draw(integers_in(ring))[:8]
    integers = [pool[i] for i in rng.integers(0, len(pool), ring.n)]
    a = array_of(ring, integers)
    if max(ring.moduli) < 2**62 and data.draw(st.booleans()):
        a = unreduced(a, ring, rng)
    for centered in (True, False):
        expected = array_of(to, definition.convert(integers, whole, centered))
        assert ring.convert(a, to, centered).tolist() == expected.tolist()
    expected = array_of(to, definition.switch(integers, whole, target))
    assert ring.switch(a, to).tolist() == expected.tolist()


@given(rings_that_wrap(), any_integers, st.data())
def test_multiples_shifts_and_automorphisms(ring, k, data):
    integers = data.draw(integers_in(ring))
    a, order = array_of(ring, integers), ring.n if ring.wrap == "cyclic" else 2 * ring.n
    assert ring.scale(a, k).tolist() == array_of(ring, [k * x for x in integers]).tolist()
    shifted = definition.with_powers(integers, k.__add__, ring.wrap)
    assert ring.shift(a, k).tolist() == array_of(ring, shifted).tolist()
    g = next(g for g in range(k, k + order + 1) if gcd(g, order) == 1)
    moved = array_of(ring, definition.with_powers(integers, g.__mul__, ring.wrap))
    assert ring.automorphism(a, g).tolist() == moved.tolist()
    if ring.root:
        assert_array_equal(ring.automorphism(ring.ntt(a), g, "ntt"), ring.ntt(moved))


@given(rings(64), st.lists(st.integers(0, 3), min_size=1, max_size=3), st.data())
def test_sums(ring, batch, data):
    a, axis = data.draw(operands(ring, batch)), data.draw(st.integers(0, len(batch) - 1))
    expected = (a.astype(object).sum(axis) % ring.q).tolist()
    assert ring.sum(a, axis).tolist() == ring.sum(a, axis - a.ndim).tolist() == expected


@given(rings_that_wrap(with_a_transform=True), st.data())
def test_an_inverse_exists_just_if_flint_finds_no_common_factor(ring, data):
    integers = data.draw(integers_in(ring))
    if data.draw(st.booleans()):  # a root of x^n - 1 in the last limb alone, if cyclic
        integers[0] -= sum(integers) % ring.moduli[-1]
    a, wrap = array_of(ring, integers), [-1 if ring.wrap == "cyclic" else 1, *[0] * ring.n]
    wrap[-1] += 1
    if all(flint.nmod_poly(integers, q).gcd(flint.nmod_poly(wrap, q)) == 1 for q in ring.moduli):
        one = array_of(ring, [1] + [0] * (ring.n - 1))
        assert ring.multiply(a, ring.inverse(a)).tolist() == one.tolist()
    else:
        with pytest.raises(ValueError, match="a has no inverse"):
            ring.inverse(a)


@thorough
@given(rings(40), st.integers(1, 64), st.data())
def test_digits_and_bytes(ring, bits, data):
    a = data.draw(operands(ring))
    definition.assert_digits(ring.decompose(a, bits), a.tolist(), ring.q, bits)
    fields = data.draw(seeds).integers(0, 2**bits, ring.n, np.uint64).tolist()
    residues = [x % ring.q for x in fields]
    assert ring.from_bytes(definition.packed(fields, bits), bits).tolist() == residues
    assert ring.to_bytes(fields, bits).tobytes() == definition.packed(residues, bits)


@given(sizes, st.data())
def test_integers_go_to_residues_and_back(n, data):
    ring = Ring(n, data.draw(st.lists(primes_for(n), min_size=1, max_size=6, unique=True)))
    whole = ring.modulus
    near = [sign * (2**bits + d) for bits in (0, 30, 60, 120) for d in (-1, 0) for sign in (1, -1)]
    pool = [*near, *definition.boundaries(whole, 1, ()), *data.draw(st.lists(any_integers))]
    integers = [pool[i] for i in data.draw(seeds).integers(0, len(pool), ring.n)]
    a = ring.to_rns(data.draw(st.sampled_from([integers, np.array(integers, object)])))
    assert a.tolist() == array_of(ring, integers).tolist()
    for centered in (True, False):
        expected = definition.convert([x % whole for x in integers], whole, centered)
        found = ring.from_rns(a, centered).tolist()
        assert (found, list(map(hash, found))) == (expected, list(map(hash, expected)))


@st.composite
def sequences(draw):
    length = draw(st.integers(1, 40) | st.integers(1, 9000))
    small = st.integers(0, 62).flatmap(lambda bits: st.integers(-(2**bits), 2**bits))
    pool = draw(st.lists(draw(st.sampled_from([coefficients, small])), min_size=1, max_size=4))
    return [pool[i] for i in draw(seeds).integers(0, len(pool), length)]


@thorough
@given(sequences(), sequences(), st.none() | st.just(998244353) | moduli)
def test_convolve(a, b, q):
    whole = list(map(int, (flint.fmpz_poly(a) * flint.fmpz_poly(b)).coeffs()))
    whole += [0] * (len(a) + len(b) - 1 - len(whole))
    misfits = [i for i, x in enumerate(whole) if not -(2**63) <= x < 2**63]
    if q is None and misfits:
        with pytest.raises(OverflowError, match=rf"product\[{misfits[0]}\] does not fit int64"):
            convolve(a, b)
    else:
        assert convolve(a, b, q).tolist() == [x % q if q else x for x in whole]
