#pragma once

#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/build_output.hpp"
#include "td/trace_log/log_reader.hpp"

namespace td::analysis {

// The types of the lower modules that this module uses without qualification.
using assembly::Bytes;
using assembly::Metadata;
using assembly::Table;
using assembly::Token;
using fingerprint::AssemblyCache;
using fingerprint::AssemblyFingerprint;
using fingerprint::BuildOutput;
using fingerprint::Checkout;
using fingerprint::TokenHasher;
using fingerprint::ValuePart;
using trace_log::Event;
using trace_log::LogEntry;
using trace_log::Origin;
namespace column = assembly::column;
namespace flag = assembly::flag;

} // namespace td::analysis
