//! Batches of negacyclic products by the tfhe-ntt crate, for ../rings.py to call through ctypes.

use std::slice::{from_raw_parts, from_raw_parts_mut};
use tfhe_ntt::{native64, prime32, prime64};

pub enum Peer {
    Prime32(prime32::Plan),
    Prime64(prime64::Plan),
    Native64(native64::Plan32),
}

/// A q of zero stands for 2^64. Returns null if the crate has no plan for the ring.
#[no_mangle]
pub extern "C" fn peer_new(n: usize, q: u64) -> Option<Box<Peer>> {
    let peer = match u32::try_from(q) {
        Ok(0) => native64::Plan32::try_new(n).map(Peer::Native64),
        Ok(small) => prime32::Plan::try_new(n, small).map(Peer::Prime32),
        Err(_) => prime64::Plan::try_new(n, q).map(Peer::Prime64),
    };
    peer.map(Box::new)
}

#[no_mangle]
pub extern "C" fn peer_free(_peer: Option<Box<Peer>>) {}

struct Batch {
    a: *const u8,
    b: *const u8,
    products: *mut u8,
    n: usize,
    count: usize,
}

impl Batch {
    unsafe fn for_each<T>(&self, mut multiply: impl FnMut(&mut [T], &[T], &[T])) {
        let size = self.n * self.count;
        let a = from_raw_parts(self.a.cast::<T>(), size).chunks_exact(self.n);
        let b = from_raw_parts(self.b.cast::<T>(), size).chunks_exact(self.n);
        let products = from_raw_parts_mut(self.products.cast::<T>(), size).chunks_exact_mut(self.n);
        for (product, (a, b)) in products.zip(a.zip(b)) {
            multiply(product, a, b);
        }
    }
}

// The crate transforms in place, so the operands are copied: one straight into the result.
macro_rules! multiply_modulo_prime {
    ($plan:expr, $batch:expr) => {{
        let mut other = vec![0; $batch.n];
        $batch.for_each(|product, a, b| {
            product.copy_from_slice(a);
            other.copy_from_slice(b);
            $plan.fwd(product);
            $plan.fwd(&mut other);
            $plan.mul_assign_normalize(product, &other);
            $plan.inv(product);
        })
    }};
}

/// # Safety
/// Each array holds `count` rows of `n` residues: u32 for a q below 2^32, and otherwise u64.
#[no_mangle]
pub unsafe extern "C" fn peer_multiply(
    peer: &Peer,
    a: *const u8,
    b: *const u8,
    products: *mut u8,
    n: usize,
    count: usize,
) {
    let batch = Batch { a, b, products, n, count };
    match peer {
        Peer::Prime32(plan) => multiply_modulo_prime!(plan, batch),
        Peer::Prime64(plan) => multiply_modulo_prime!(plan, batch),
        Peer::Native64(plan) => batch.for_each(|product, a, b| plan.negacyclic_polymul(product, a, b)),
    }
}
