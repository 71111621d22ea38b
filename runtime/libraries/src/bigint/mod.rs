//! The arithmetic of `bigint`. A result may be one of the operands.

mod digits;
mod primes;

use std::ffi::c_char;

use dashu_base::{Abs, AbsOrd, BitTest, DivRem, Gcd, NthRoot, UnsignedAbs};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::{IBig, Sign, UBig};
use num_modular::ModularSymbols;

use crate::{hand_over, slice};

/// Owns a boxed number, or is null for zero.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
struct Handle(*mut IBig);

impl Handle {
    fn get(&self) -> &IBig {
        static ZERO: IBig = IBig::ZERO;
        unsafe { self.0.as_ref() }.unwrap_or(&ZERO)
    }

    fn get_mut(&mut self) -> &mut IBig {
        if self.0.is_null() {
            self.0 = Box::into_raw(Box::default());
        }
        unsafe { &mut *self.0 }
    }

    fn set(&mut self, value: impl Into<IBig>) {
        *self.get_mut() = value.into();
    }

    fn words(&self) -> &[u64] {
        self.get().as_sign_words().1
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_free(x: Handle) {
    if !x.0.is_null() {
        drop(unsafe { Box::from_raw(x.0) });
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_from_int(result: &mut Handle, value: i64) {
    result.set(value);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_from_uint(result: &mut Handle, value: u64) {
    result.set(value);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_copy(result: &mut Handle, x: Handle) {
    if *result != x {
        result.get_mut().clone_from(x.get());
    }
}

/// Leaves `result` alone unless the text is a number.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_bigint_parse(result: &mut Handle, text: *const u8, size: usize, base: i64) -> bool {
    digits::parse(unsafe { slice(text, size) }, base).map(|value| result.set(value)).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_format(x: Handle, base: i64) -> *mut c_char {
    hand_over(digits::format(x.get(), base))
}

macro_rules! binary_operations {
    ($($name:ident: $op:tt $assign:tt,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(result: &mut Handle, x: Handle, y: Handle) {
            if *result == x && x != y {
                *result.get_mut() $assign y.get();
            } else {
                result.set(x.get() $op y.get());
            }
        }
    )*};
}

binary_operations! {
    steeple_bigint_add: + +=,
    steeple_bigint_subtract: - -=,
    steeple_bigint_multiply: * *=,
    steeple_bigint_quotient: / /=,
    steeple_bigint_remainder: % %=,
    steeple_bigint_and: & &=,
    steeple_bigint_or: | |=,
    steeple_bigint_xor: ^ ^=,
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_divide(quotient: &mut Handle, remainder: &mut Handle, x: Handle, y: Handle) {
    let (whole, rest) = x.get().div_rem(y.get());
    quotient.set(whole);
    remainder.set(rest);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_negate(result: &mut Handle, x: Handle) {
    result.set(-x.get());
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_abs(result: &mut Handle, x: Handle) {
    result.set(x.get().abs());
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_shift_left(result: &mut Handle, x: Handle, bits: usize) {
    result.set(x.get() << bits);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_shift_right(result: &mut Handle, x: Handle, bits: usize) {
    result.set(x.get() >> bits);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_power(result: &mut Handle, x: Handle, exponent: usize) {
    result.set(x.get().pow(exponent));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_root(result: &mut Handle, x: Handle, degree: usize) {
    result.set(NthRoot::nth_root(x.get(), degree));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_gcd(result: &mut Handle, x: Handle, y: Handle) {
    let (x, y) = (x.get(), y.get());
    let divisor = if x.is_zero() { y.unsigned_abs() } else { x.gcd(y) };
    result.set(divisor);
}

/// A negative exponent is a power of the inverse. Returns false, and leaves `result` alone, if there is none.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_power_modulo(result: &mut Handle, x: Handle, exponent: Handle, modulus: Handle) -> bool {
    power_modulo(x.get(), exponent.get(), modulus.get().unsigned_abs()).map(|power| result.set(power)).is_some()
}

fn power_modulo(x: &IBig, exponent: &IBig, modulus: UBig) -> Option<UBig> {
    if modulus.is_one() {
        return Some(UBig::ZERO);
    }
    let ring = ConstDivisor::new(modulus);
    let base = ring.reduce(x.clone());
    let base = if exponent.sign() == Sign::Negative { base.inv()? } else { base };
    Some(base.pow(&exponent.unsigned_abs()).residue())
}

/// Works on the magnitudes.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_remove_factor(result: &mut Handle, x: Handle, factor: Handle) -> usize {
    let mut rest = x.get().unsigned_abs();
    let count = rest.remove(&factor.get().unsigned_abs()).unwrap_or(0);
    result.set(rest);
    count
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_kronecker(x: Handle, y: Handle) -> i64 {
    x.get().kronecker(y.get()).into()
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_is_probable_prime(x: Handle, extra_rounds: usize) -> bool {
    primes::is_probable_prime(&x.get().unsigned_abs(), extra_rounds)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_compare(x: Handle, y: Handle) -> i64 {
    x.get().cmp(y.get()) as i64
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_compare_magnitudes(x: Handle, y: Handle) -> i64 {
    x.get().abs_cmp(y.get()) as i64
}

/// In two's complement.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_bit(x: Handle, index: usize) -> bool {
    x.get().bit(index)
}

/// All ones for zero.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_trailing_zeros(x: Handle) -> usize {
    x.get().trailing_zeros().unwrap_or(usize::MAX)
}

/// Of the magnitude, least significant first.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_word(x: Handle, index: usize) -> u64 {
    x.words().get(index).copied().unwrap_or(0)
}

/// Of the magnitude.
#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_bit_length(x: Handle) -> usize {
    x.words().last().map_or(0, |top| 64 * x.words().len() - top.leading_zeros() as usize)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_bigint_digit_count(x: Handle, base: u64) -> usize {
    if x.get().is_zero() { 1 } else { x.get().ilog(&base.into()) + 1 }
}
