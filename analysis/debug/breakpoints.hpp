#pragma once

#include <map>

#include "analysis/debug/effects.hpp"
#include "analysis/debug/expression.hpp"

namespace vliw5::analysis {

// A breakpoint stops the run.
struct Hit {
  uint64_t id = 0;
  Position at;
  std::string remark;
};

class Breakpoints {
 public:
  // From a place such as "line 12" or "nan", perhaps followed by "wavefront 2", "thread 5,3" and "if i > 3". Throws
  // InputError, also for a place that the program lacks.
  Document add(Words words, const Scope& scope);
  // The numbered ones, or all.
  Document remove(Words words);
  Document list() const;

  // Before what stands at the scope's position. A cycle, a thread or a bare condition stops only once.
  std::optional<Hit> before(const Scope& scope, events::Cycle cycle);
  // After `lanes` ran at `site`.
  std::optional<Hit> after(const Scope& scope, Site site, exec::LaneMask lanes) const;

 private:
  enum class Kind : uint8_t { cf, bundle, line, cycle, thread, nan, write, anywhere };
  struct Breakpoint {
    uint64_t id = 0;
    Kind kind = Kind::cf;
    uint64_t place = 0, end = 0;  // Of a write: its device addresses.
    std::string text, written;
    std::optional<uint64_t> wavefront;
    std::optional<ThreadId> thread;
    std::optional<Expression> condition;
    std::map<uint64_t, Site> visits;  // Of a line: the wavefronts that are on it, and where.

    void read_place(std::vector<std::string>& words, const Scope& scope);
    void read_address(std::vector<std::string>& words, const Scope& scope);
    void read_filters(std::vector<std::string>& words, const Scope& scope);
    bool is_reached(const Scope& scope, events::Cycle cycle);
    bool arrives_at_line(const Scope& scope);
    std::optional<Hit> filter(const Scope& scope, exec::LaneMask lanes) const;
  };

  std::vector<Breakpoint> all_;
  uint64_t last_id_ = 0;
};

}  // namespace vliw5::analysis
