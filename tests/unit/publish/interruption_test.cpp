#include "job.hpp"
#include "linux/signals.hpp"
#include "td/report/interruption.hpp"
#include "td/report/trx.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

struct InterruptibleJob : Job {
  report::Run plan = make_sample_run();

  InterruptibleJob() {
    plan.modules.pop_back();
    plan.modules[0].action = ModuleAction::run_unfiltered;
    plan.modules[0].result.reset();
    options.trx = directory.get_path() / "td.trx";
    options.junit = directory.get_path() / "td.xml";
    options.html = directory.get_path() / "td.html";
    options.summary = directory.get_path() / "td.md";
    variables = {
        {"GITHUB_ACTIONS", "true"}, {"GITHUB_OUTPUT", write_input("outputs", "")}, {"TF_BUILD", "true"}};
  }

  // The interrupt state is process-wide, so it must be reset for the next test.
  ~InterruptibleJob() { clear_interrupt(); }

  report::Run read_trx_report() const {
    report::Run run{.mode = report::Mode::merge};
    report::read_trx(read_output("td.trx"), directory.get_path(), run);
    return run;
  }

  Lines get_trx_rows() const {
    const report::Run run = read_trx_report();
    const report::Results results(run);
    Lines rows;
    for (const report::Row& row : results.get_rows()) {
      rows.push_back(report::get_full_name(*row.test) +
                     (is_failure(row.test->outcome) ? " failed" : " passed"));
    }
    return rows;
  }
};

} // namespace

TEST_CASE_METHOD(InterruptibleJob, "an interrupted run reports its results so far, and never as passed") {
  plan.mode = GENERATE(report::Mode::test, report::Mode::shadow, report::Mode::record);
  variables["SYSTEM_ACCESSTOKEN"] = "a-secret-token";
  {
    const auto reporter = make_reporter();
    reporter->start_run(plan);
    reporter->add_result(0, make_result("Cart", "Adds(a-secret-token)"));
    simulate_signal();
  }
  CHECK(get_trx_rows() == Lines{"Cart.Adds(***) passed", "td.Interrupted failed"});
  CHECK_THAT(read_output("td.trx"), Contains(R"(outcome="Failed" isPartialRun="true")"));
  CHECK(is_interrupted(read_trx_report()));
  CHECK_THAT(read_output("td.xml"), Contains(R"(errors="1")") && Contains("Adds(***)"));
  CHECK_THAT(read_output("td.html"), Contains(R"("title":"Interrupted")") && Contains(R"("failed":true)"));
  CHECK_THAT(read_output("td.md"), Catch::StartsWith("## ❌ Interrupted") && !Contains("everything ran"));
  CHECK_THAT(read_output("outputs"),
             Contains("passed=1\nfailed=1\n") && Contains("partial=true\nempty=false\ninterrupted=true\n"));
  CHECK_THAT(printed, Contains("variable=interrupted;isOutput=true]true\n"));
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(InterruptibleJob, "an interrupted rerun reports the latest result of each data row") {
  {
    const auto reporter = make_reporter();
    reporter->start_run(plan);
    reporter->add_result(0, make_result("Cart", "Row"));
    reporter->add_result(0, make_result("Cart", "Row"));
    reporter->begin_rerun(0);
    reporter->add_result(0, make_result("Cart", "Row", TestOutcome::failed));
    simulate_signal();
  }
  CHECK(get_trx_rows() == Lines{"Cart.Row failed", "Cart.Row passed", "td.Interrupted failed"});
}

TEST_CASE_METHOD(InterruptibleJob, "an interruption before the tests start replaces an earlier report") {
  report_run(make_sample_run());
  simulate_signal();
  make_reporter().reset();
  CHECK(get_trx_rows() == Lines{"td.Interrupted failed"});
}

TEST_CASE_METHOD(InterruptibleJob, "a signal after the last test does not replace the complete reports") {
  {
    const auto reporter = make_reporter();
    report::Run run = make_sample_run();
    simulate_signal();
    reporter->finish_run(run);
  }
  CHECK_FALSE(is_interrupted(read_trx_report()));
  CHECK_THAT(read_output("outputs"), Contains("interrupted=false") && !Contains("interrupted=true"));
}

TEST_CASE_METHOD(InterruptibleJob, "a run that ends without a signal is not reported as interrupted") {
  make_reporter()->start_run(plan);
  CHECK_FALSE(fs::exists(*options.trx));
}
