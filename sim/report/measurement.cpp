#include "sim/report/measurement.hpp"

#include "support/hash.hpp"

namespace vliw5::report {

Measurement& Measurement::operator+=(const Measurement& other) {
  if (launches == 0) return *this = other;
  work += other.work;
  if (counters && other.counters) *counters += *other.counters;
  launches += other.launches;
  transfer_bytes += other.transfer_bytes;
  if (other.main.bundles > main.bundles) main = other.main;
  if (other.code_hash != code_hash) code_hash = content_hash(code_hash + other.code_hash);
  inputs_hash = content_hash(inputs_hash + other.inputs_hash);
  if (findings && other.findings) findings->insert(findings->end(), other.findings->begin(), other.findings->end());
  fault = other.fault;
  host_seconds += other.host_seconds;
  return *this;
}

}  // namespace vliw5::report
