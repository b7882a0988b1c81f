// Lattigo's ring package as a C library, for ../schemes.py to time on numpy's own memory.
package main

import "C"

import (
	"unsafe"

	"github.com/tuneinsight/lattigo/v6/ring"
)

// The operation that peer_prepare set up last, with its tables built and its arrays bound.
var prepared func()

func polynomial(data unsafe.Pointer, limbs, n int) ring.Poly {
	words := unsafe.Slice((*uint64)(data), limbs*n)
	rows := make([][]uint64, limbs)
	for limb := range rows {
		rows[limb] = words[limb*n : (limb+1)*n]
	}
	return ring.Poly{Coeffs: rows}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The first `split` primes make Q, and the others P. Each array has room for all their limbs.
//
//export peer_prepare
func peer_prepare(name *C.char, n, limbs, split int, primes, x, y, result unsafe.Pointer, k uint64) {
	moduli := append([]uint64{}, unsafe.Slice((*uint64)(primes), limbs)...)
	q, p := must(ring.NewRing(n, moduli[:split])), must(ring.NewRing(n, moduli[split:]))
	whole := must(ring.NewRing(n, moduli))
	a, b, out := polynomial(x, limbs, n), polynomial(y, limbs, n), polynomial(result, limbs, n)
	extender, aModP := ring.NewBasisExtender(q, p), ring.Poly{Coeffs: a.Coeffs[split:]}
	index := must(ring.AutomorphismNTTIndex(n, q.NthRoot(), k))
	prepared = map[string]func(){
		"ModUpQtoP":                func() { extender.ModUpQtoP(q.Level(), p.Level(), a, out) },
		"ModDownQPtoQ":             func() { extender.ModDownQPtoQ(q.Level(), p.Level(), a, aModP, out) },
		"DivRoundByLastModulus":    func() { whole.DivRoundByLastModulus(a, out) },
		"Automorphism":             func() { q.Automorphism(a, k, out) },
		"AutomorphismNTTWithIndex": func() { q.AutomorphismNTTWithIndex(a, index, out) },
		"Add":                      func() { q.Add(a, b, out) },
		"MulScalar":                func() { q.MulScalar(a, k, out) },
	}[C.GoString(name)]
}

//export peer_run
func peer_run(times int) {
	for range times {
		prepared()
	}
}

func main() {}
