#include "token_masker.hpp"

#include "td/base/text.hpp"

namespace td::publish {

namespace {

// Real tokens are much longer. Masking a short value such as "x" would corrupt the reports.
constexpr std::size_t k_min_token_size = 8;

} // namespace

TokenMasker::TokenMasker(const VariableLookup& variables)
    : m_token(trim(variables("SYSTEM_ACCESSTOKEN").value_or(""))) {}

std::string TokenMasker::mask_text(std::string_view text) const {
  std::string copy(text);
  replace_token(copy);
  return copy;
}

void TokenMasker::mask_result(TestResult& test) const {
  for (std::string* text : {&test.class_name, &test.method, &test.display_name, &test.message,
                            &test.stack_trace, &test.standard_output, &test.standard_error}) {
    replace_token(*text);
  }
}

void TokenMasker::mask_run(report::Run& run) const {
  for (std::string& message : run.notes) {
    replace_token(message);
  }
  for (report::Module& module : run.modules) {
    replace_token(module.reason);
    replace_token(module.unjoinable);
    for (std::string& setting : module.kept) {
      replace_token(setting);
    }
    for (report::ClassPlan& class_plan : module.classes) {
      replace_token(class_plan.name);
      replace_token(class_plan.reason);
    }
    if (module.result) {
      replace_token(module.result->host_failure);
      for (TestResult& test : module.result->tests) {
        mask_result(test);
      }
    }
  }
}

void TokenMasker::replace_token(std::string& text) const {
  if (m_token.size() >= k_min_token_size && text.find(m_token) != std::string::npos) {
    text = replace_all(text, m_token, "***");
  }
}

std::string mask_token(std::string_view text, const VariableLookup& variables) {
  return TokenMasker(variables).mask_text(text);
}

} // namespace td::publish
