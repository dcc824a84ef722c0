#include "tests/fuzz/saved_data.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "isa/launch_constants.hpp"
#include "isa/target.hpp"
#include "sim/bind/printing.hpp"
#include "sim/report/totals.hpp"
#include "studies/dp/measurements.hpp"
#include "support/errors.hpp"

namespace vliw5::fuzz {

std::string memory_file(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  const bool emptied = ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0;
  if (!emptied || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw InternalError("cannot write a file in memory");
  return "/proc/self/fd/" + std::to_string(file);
}

bool feed_results(std::string_view input) try {
  return !report::read_totals({memory_file(input)}).document().json().empty();
} catch (const InputError&) {
  return false;
}

bool feed_measurements(std::string_view input) try {
  return !dp::read_measurements(input, "input").empty();
} catch (const InputError&) {
  return false;
}

// The input is a kernel's tables: the types of one call's values, a zero byte, and its format. It is the values too.
bool feed_printed(std::string_view input) {
  constexpr uint32_t record_vectors = 16;
  std::vector<uint32_t> tables(input.size() / sizeof(uint32_t) + 1);
  std::ranges::copy(input, reinterpret_cast<char*>(tables.data()));
  const auto format = static_cast<uint32_t>(isa::tables_pointer + input.find('\0') + 1);
  std::vector<uint32_t> buffer = {record_vectors, 0, 0, 0, format, isa::tables_pointer};
  buffer.insert(buffer.end(), tables.begin(), tables.end());
  buffer.resize(size_t{record_vectors + 1} * isa::channels);
  return !bind::read_printed(buffer, buffer.size(), tables).text.empty();
}

}  // namespace vliw5::fuzz
