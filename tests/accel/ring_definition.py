"""Ring arithmetic by its definitions: on Python's integers, and by FLINT where that is slow."""

import flint


def wrapped(whole, n, q, wrap):
    whole = [*whole, *[0] * (2 * n - len(whole))]
    if wrap == "none":
        return [x % q for x in whole[: 2 * n - 1]]
    sign = 1 if wrap == "cyclic" else -1
    return [(whole[i] + sign * whole[i + n]) % q for i in range(n)]


def schoolbook(a, b, q, wrap="negacyclic"):
    whole = [0] * (2 * len(a))
    for i, x in enumerate(map(int, a)):
        for j, y in enumerate(map(int, b)):
            whole[i + j] += x * y
    return wrapped(whole, len(a), q, wrap)


def by_flint(a, b, q, wrap="negacyclic"):
    whole = flint.fmpz_poly(list(map(int, a))) * flint.fmpz_poly(list(map(int, b)))
    return wrapped(list(map(int, whole.coeffs())), len(a), q, wrap)


def dot(row, vector, q, wrap="negacyclic"):
    products = [by_flint(a, b, q, wrap) for a, b in zip(row, vector, strict=True)]
    return [sum(column) % q for column in zip(*products, strict=True)]


def reversed_bits(i, size):
    return int(format(i | size, "b")[::-1], 2) >> 1


def transform(a, ring):
    """Evaluate `a` at each point in turn. ML-KEM's even and odd coefficients go separately."""
    parts = 2 if (ring.n, ring.q, ring.wrap) == (256, 3329, "negacyclic") else 1
    size = ring.n // parts
    polynomials = [flint.nmod_poly(list(map(int, a[i::parts])), ring.q) for i in range(parts)]
    places = [i if ring.order == "natural" else reversed_bits(i, size) for i in range(size)]
    points = [pow(ring.root, i if ring.wrap == "cyclic" else 2 * i + 1, ring.q) for i in places]
    return [int(polynomial(point)) for point in points for polynomial in polynomials]


def prime_near(start, step, direction):
    """Return the first prime that is 1 modulo `step` past `start`, upward (1) or downward (-1)."""
    candidate = (start - 2) // step * step + 1 if direction < 0 else -(-start // step) * step + 1
    while 1 < candidate < 2**64:
        if flint.fmpz(candidate).is_prime():
            return candidate
        candidate += direction * step
    return None
