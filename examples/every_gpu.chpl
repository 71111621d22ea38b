// One task for each GPU. Each counts the primes in its share of the numbers, and the counts are added up.

use RangeChunk;

config const n = 200_000;

proc isPrime(number: int): bool {
  var divisor = 2;
  while divisor * divisor <= number {
    if number % divisor == 0 then return false;
    divisor += 1;
  }
  return true;
}

var primes = 0;
coforall (gpu, share) in zip(here.gpus, chunks(2..n, here.gpus.size)) with (+ reduce primes) do
  on gpu do primes += + reduce isPrime(share);

writeln(primes, " primes up to ", n);
