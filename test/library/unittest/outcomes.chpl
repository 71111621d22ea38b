use UnitTest;

proc passes(test: borrowed Test) throws {
  test.assertEqual([1, 2], [1, 2]);
  test.assertNotEqual(1, "1");
  test.assertLessThan((1, 2), (1, 3));
  test.assertGreaterThan("b", "a");
  test.assertClose(1.0, 1.000001);
}

proc dependent(test: borrowed Test) throws {
  test.dependsOn(passes, fails);
}

proc fails(test: borrowed Test) throws {
  test.assertEqual(1, 2);
}

proc skips(test: borrowed Test) throws {
  test.skipIf(true, "not today");
}

proc errs(test: borrowed Test) throws {
  throw new IllegalArgumentError("wrong");
}

UnitTest.main();
