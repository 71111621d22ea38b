//! The Baillie-PSW test, which no composite is known to pass, and none below 2^64 does.

use dashu_base::SquareRootRem;
use dashu_int::monty::MontgomeryRepr;
use dashu_int::{IBig, UBig};
use num_modular::ModularSymbols;

const SMALL_PRIMES: [u8; 16] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];
const NEXT_PRIME: u32 = 59;

/// Each extra round is a Miller-Rabin test to another base.
pub fn is_probable_prime(n: &UBig, extra_rounds: usize) -> bool {
    if let Some(&factor) = SMALL_PRIMES.iter().find(|&&prime| n % prime == 0) {
        return *n == factor.into();
    }
    if *n < (NEXT_PRIME * NEXT_PRIME).into() {
        return !n.is_one();
    }
    let ring = MontgomeryRepr::new(n.clone());
    passes_miller_rabin(n, &ring, 2)
        && passes_lucas(n, &ring)
        && (0..extra_rounds).all(|round| passes_miller_rabin(n, &ring, 3 + 2 * round))
}

/// The odd part of an even number, and its count of twos.
fn without_twos(even: UBig) -> (UBig, usize) {
    let twos = even.trailing_zeros().expect("it is not zero");
    (even >> twos, twos)
}

fn passes_miller_rabin(n: &UBig, ring: &MontgomeryRepr, base: usize) -> bool {
    let (odd, twos) = without_twos(n - 1u8);
    let (power, minus_one) = (ring.reduce(base).pow(&odd), ring.reduce(-1));
    power == ring.reduce(1)
        || std::iter::successors(Some(power), |power| Some(power.sqr())).take(twos).any(|power| power == minus_one)
}

/// The strong test, with Selfridge's parameters.
fn passes_lucas(n: &UBig, ring: &MontgomeryRepr) -> bool {
    // A square has no such discriminant.
    if n.sqrt_rem().1.is_zero() {
        return false;
    }
    let mut discriminants = (5i32..).step_by(2).map(|size| if size % 4 == 1 { size } else { -size });
    let discriminant = discriminants.find(|&d| IBig::from(d).kronecker(n) == -1).expect("the search is endless");
    let (odd, twos) = without_twos(n + 1u8);
    let (u, mut v, mut q_power) = ring.lucas_uv(1, (1 - discriminant) / 4, &odd);
    if u.is_zero() {
        return true;
    }
    for _ in 0..twos {
        if v.is_zero() {
            return true;
        }
        v = v.sqr() - q_power.clone().dbl();
        q_power = q_power.sqr();
    }
    false
}
