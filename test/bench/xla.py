"""The workloads that JAX can state as naturally as Chapel does. Prints "xla SECONDS CHECK"."""

import sys
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

jax.config.update("jax_enable_x64", True)
TRIALS = 5
Workload = tuple[Callable[..., Any], tuple[Any, ...], Callable[[Any], Any]]


def noise(start: int, count: int) -> jax.Array:
    i = jnp.arange(start, start + count, dtype=jnp.int64)
    h = i * 2654435761 % 1000003
    return (h * h + i) % 1000003 / 1000003.0


def grid(n: int) -> jax.Array:
    return jnp.pad(noise(n + 1, n * n).reshape(n, n), 1)


def neighbours(u: jax.Array) -> jax.Array:
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]


def by_row(m: jax.Array) -> jax.Array:
    return (m.astype(jnp.float64) * (jnp.arange(len(m)) % 7)[:, None]).sum()


def triad(n: int = 1 << 27) -> Workload:
    return lambda b, c: b + (1.0 + TRIALS) * c, (noise(0, n), noise(n, n)), jnp.sum


def dot(n: int = 1 << 27) -> Workload:
    return lambda a, b: (a * b).sum(), (noise(0, n), noise(n, n)), lambda s: s * (TRIALS + 1)


def prefix(n: int = 1 << 27) -> Workload:
    return jnp.cumsum, ((noise(0, n) * 100).astype(jnp.int64),), lambda s: s[n // 2] + s[-1]


def stats(n: int = 1 << 27) -> Workload:
    def run(x: jax.Array) -> jax.Array:
        d = x - x.mean()
        z = d / jnp.sqrt((d * d).mean())
        return (z**3).mean() + (z**4).mean() + z.max() - z.min()

    return run, (noise(0, n),), lambda s: s * (TRIALS + 1)


def cg(n: int = 4096, steps: int = 50) -> Workload:
    def step(_: int, state: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
        x, r, p, rr = state
        q = jnp.pad(4 * p[1:-1, 1:-1] - neighbours(p), 1)
        alpha = rr / (p * q).sum()
        x, r = x + alpha * p, r - alpha * q
        rr_next = (r * r).sum()
        return x, r, r + rr_next / rr * p, rr_next

    return lambda r: jax.lax.fori_loop(0, steps, step, (0 * r, r, r, (r * r).sum()))[0], (grid(n),), jnp.sum


def heat(n: int = 8192, steps: int = 50) -> Workload:
    def step(_: int, u: jax.Array) -> jax.Array:
        return jnp.pad(0.2 * (u[1:-1, 1:-1] + neighbours(u)), 1)

    return lambda u: jax.lax.fori_loop(0, steps, step, u, unroll=2), (grid(n),), jnp.sum


def transpose(n: int = 16384) -> Workload:
    return jnp.transpose, (noise(0, n * n).astype(jnp.float32).reshape(n, n),), by_row


WORKLOADS: dict[str, Callable[..., Workload]] = {
    f.__name__: f for f in (triad, dot, prefix, stats, cg, heat, transpose)
}

if __name__ == "__main__" and sys.argv[1] in WORKLOADS:
    sizes = {key[2:]: int(value) for key, value in (arg.split("=") for arg in sys.argv[2:])}
    function, inputs, check = WORKLOADS[sys.argv[1]](**sizes)
    function, times = jax.jit(function), []
    jax.block_until_ready(inputs)
    for _ in range(TRIALS + 1):
        began = time.perf_counter()
        result = jax.block_until_ready(function(*inputs))
        times.append(time.perf_counter() - began)
    print(f"xla {min(times[1:]):.6e} {float(check(result)):.9e}")
