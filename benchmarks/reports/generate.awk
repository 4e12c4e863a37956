# Writes a TRX file of `count` results, shaped like VSTest's: 25 tests a class in 4 assemblies, 1 in 100 failed
# with a stack trace, 1 in 50 skipped, and 1 in 10 with output.

function make_guid(kind, number) {
  return sprintf("%08x-%04x-4000-8000-%012x", (number * 7919) % 2147483647, kind, number)
}

function get_class_name(number) {
  return sprintf("Shop.Area%d.Feature%dTests", number % 100 / 25, number / 25)
}

function get_test_name(number) {
  return sprintf("%s.Handles_an_order(id: %d, note: &quot;café&quot;)", get_class_name(number), number)
}

function write_result(number, outcome, time) {
  outcome = number % 100 == 7 ? "Failed" : number % 50 == 9 ? "NotExecuted" : "Passed"
  time = sprintf("2026-08-21T09:%02d:%02d.%07d+00:00", number / 60 % 60, number % 60, number)
  printf "    <UnitTestResult executionId=\"%s\" testId=\"%s\" testName=\"%s\" computerName=\"agent\"",
    make_guid(1, number), make_guid(2, number), get_test_name(number)
  printf " duration=\"00:00:00.%07d\" startTime=\"%s\" endTime=\"%s\"", number * 7919 % 900000, time, time
  printf " testType=\"13cdc9d9-ddb5-4fa4-a97d-d965ccfc6d4b\" outcome=\"%s\" testListId=\"%s\"", outcome, list
  printf " relativeResultsDirectory=\"%s\"", make_guid(1, number)
  if (outcome == "Failed") {
    print "><Output><ErrorInfo><Message>Assert.Equal() Failure\nExpected: &lt;3&gt;\nActual:   &lt;4&gt;</Message>"
    printf "<StackTrace>%s</StackTrace></ErrorInfo></Output></UnitTestResult>\n", frame frame frame frame
  } else if (number % 10 == 0) {
    printf "><Output><StdOut>Order %d was placed, paid and shipped.</StdOut></Output></UnitTestResult>\n", number
  } else {
    print " />"
  }
}

function write_definition(number, assembly) {
  assembly = sprintf("/src/tests/bin/Debug/net11.0/Shop.Area%d.Tests.dll", number % 100 / 25)
  printf "    <UnitTest name=\"%s\" storage=\"%s\" id=\"%s\">\n", get_test_name(number), tolower(assembly), make_guid(2, number)
  printf "      <Execution id=\"%s\" />\n", make_guid(1, number)
  printf "      <TestMethod codeBase=\"%s\" adapterTypeName=\"executor://xunit/VsTestRunner3/netcore/\"", assembly
  printf " className=\"%s\" name=\"Handles_an_order\" />\n    </UnitTest>\n", get_class_name(number)
}

BEGIN {
  list = "8c84fa94-04c1-424b-9868-57a2d4851a1d"
  frame = "   at Shop.Orders.Checkout.Place(Order order) in /src/Shop/Orders/Checkout.cs:line 41\n"
  print "<?xml version=\"1.0\" encoding=\"utf-8\"?>"
  printf "<TestRun id=\"%s\" name=\"benchmark\"", make_guid(0, 0)
  print " xmlns=\"http://microsoft.com/schemas/VisualStudio/TeamTest/2010\">"
  print "  <Times creation=\"2026-08-21T09:00:00Z\" start=\"2026-08-21T09:00:00Z\" finish=\"2026-08-21T10:00:00Z\" />"
  print "  <Results>"
  for (i = 0; i < count; i++) write_result(i)
  print "  </Results>\n  <TestDefinitions>"
  for (i = 0; i < count; i++) write_definition(i)
  print "  </TestDefinitions>\n  <TestEntries>"
  for (i = 0; i < count; i++) {
    printf "    <TestEntry testId=\"%s\" executionId=\"%s\" testListId=\"%s\" />\n", make_guid(2, i), make_guid(1, i), list
  }
  print "  </TestEntries>\n  <ResultSummary outcome=\"Failed\" />\n</TestRun>"
}
