// How a test fails or stops: `UnitTest.TestError`.

class TestError: Error {
  proc init(details: string = "") do super.init(details);
}

class AssertionError: TestError {
  proc init(details: string = "") do super.init(details);
}

class TestSkipped: TestError {
  proc init(details: string = "") do super.init(details);
}

class TestIncorrectNumLocales: TestError {
  proc init(details: string = "") do super.init(details);
}

class UnexpectedLocales: TestError {
  proc init(details: string = "") do super.init(details);
}

// Stops a test until those that it depends on have run.
class DependencyFound: TestError {
  proc init(details: string = "") do super.init(details);
}
