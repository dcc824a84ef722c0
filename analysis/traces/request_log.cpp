// Each cache request, as CSV.
#include <fmt/format.h>

#include "analysis/traces/traces.hpp"
#include "sim/events/names.hpp"

namespace vliw5::analysis {
namespace {

class RequestLog : public View {
 public:
  RequestLog(std::string path, const config::Config& chip, Window window)
      : View(std::move(path), chip, std::move(window)) {
    file().write("cycle,launch,simd,wavefront,cache,unit,address,outcome\n");
  }

  bool needs_strict_order() const override { return false; }

  void wavefront_started(const events::WavefrontEvent& event) override {
    if (simd_of_.size() <= event.wavefront) simd_of_.resize(event.wavefront + 1);
    simd_of_[event.wavefront] = static_cast<uint8_t>(event.simd);
  }

  void cache_request(const events::CacheEvent& event) override {
    const Cycle cycle = elapsed() + event.cycle;
    const int simd = simd_of_[event.wavefront];
    if (!window().holds(cycle) || !window().simds[simd]) return;
    print(FMT_COMPILE("{},{},{},{},{},{},{:#x},{}\n"), cycle, launches() - 1, simd, event.wavefront,
          events::cache_level_names[static_cast<size_t>(event.level)], event.unit, event.address,
          events::cache_outcome_names[static_cast<size_t>(event.outcome)]);
  }

 private:
  std::vector<uint8_t> simd_of_;  // By wavefront: an atomic may reach its cache after the wavefront has ended.
};

}  // namespace

std::unique_ptr<View> make_request_log(std::string path, const config::Config& chip, Window window) {
  return std::make_unique<RequestLog>(std::move(path), chip, std::move(window));
}

}  // namespace vliw5::analysis
