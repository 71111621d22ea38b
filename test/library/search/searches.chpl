use Search;

const A = [-4, 0, 3, 3, 10];
writeln(linearSearch(A, 3), linearSearch(A, 5), linearSearch(A, 3, lo=3), linearSearch(A, 10, hi=2));
writeln(binarySearch(A, 10), binarySearch(A, 1), binarySearch(A, -9), binarySearch(A, 11));
writeln(search(A, 0), search(A, 4, sorted=true));

const B: [10..40 by 10] string = ["d", "c", "b", "a"];
writeln(binarySearch(B, "b", new reverseComparator()), binarySearch(B, "cc", new reverseComparator()));

const Empty: [1..0] int;
writeln(linearSearch(Empty, 1), binarySearch(Empty, 1));
