// The only file that touches SystemC's global state. The standard allows one elaboration in a process, so each chip
// gets a context of its own.
#include "sim/timing/simulate.hpp"

#include <mutex>
#include <utility>

#include "sim/config/registry.hpp"
#include "sim/exec/ahead/groups_ahead.hpp"
#include "sim/timing/core/step_recorder.hpp"
#include "sim/timing/gpu.hpp"
#include "sim/timing/occupancy.hpp"
#include "sim/timing/systemc/log.hpp"
#include "support/errors.hpp"
#include "support/fork_safe_mutex.hpp"

// The library refers to this symbol. A program with its own SystemC system replaces it.
extern "C" __attribute__((weak, visibility("default"))) int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }

namespace vliw5::timing {
namespace {

void route_report(const sc_core::sc_report& report, const sc_core::sc_actions& /*actions*/) {
  const std::string text = "SystemC: " + sc_core::sc_report_compose_message(report);
  if (report.get_severity() >= sc_core::SC_ERROR) throw InternalError(text);
  log_warning(text);
}

// Makes a context the current one for a while.
class Visit {
 public:
  explicit Visit(sc_core::sc_simcontext* context)
      : current_(std::exchange(sc_core::sc_curr_simcontext, context)),
        global_(std::exchange(sc_core::sc_default_global_context, context)),
        handler_(sc_core::sc_report_handler::set_handler(route_report)) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  ~Visit() {
    sc_core::sc_report_handler::set_handler(handler_);
    sc_core::sc_curr_simcontext = current_;
    sc_core::sc_default_global_context = global_;
  }

 private:
  sc_core::sc_simcontext *current_, *global_;
  sc_core::sc_report_handler_proc handler_;
};

// An elaborated chip. Elaboration costs more than a small launch, so the last one is used again.
class Model {
 public:
  explicit Model(const config::Config& config) : config_(config), context_(std::make_unique<sc_core::sc_simcontext>()) {
    const Visit visit(context_.get());
    gpu_ = std::make_unique<ChipModule>("gpu", config);
  }

  ~Model() {
    const Visit visit(context_.get());
    gpu_.reset();
    context_.reset();
  }

  // SystemC's time cannot go back, so a model is dropped long before that could overflow.
  bool suits(const config::Config& config) const {
    return config == config_ && context_->time_stamp().to_seconds() < 1000;
  }

  RunResult run(exec::Executor& executor, const SimulationOptions& options) {
    const Visit visit(context_.get());
    gpu_->launch(executor, options);
    sc_core::sc_start();
    return gpu_->result();
  }

 private:
  config::Config config_;
  std::unique_ptr<sc_core::sc_simcontext> context_;
  std::unique_ptr<ChipModule> gpu_;
};

RunResult run_on_model(exec::Executor& executor, const config::Config& config, const SimulationOptions& options) {
  static ForkSafeMutex turn;     // A callback may run another launch.
  static Model* last = nullptr;  // Never destroyed: at exit, SystemC's own statics may be gone.
  const std::lock_guard lock(turn);
  std::unique_ptr<Model> model(std::exchange(last, nullptr));
  if (!model || !model->suits(config)) model = std::make_unique<Model>(config);
  RunResult result = model->run(executor, options);
  if (last == nullptr) last = model.release();
  return result;
}

// A launch may have to start again, which nobody must notice.
std::unique_ptr<exec::GroupsAhead> begin_threads(exec::Executor& executor, const config::Config& config,
                                                 const SimulationOptions& options) {
  if (options.control.threads == 1 || !options.observers.empty() || config.dispatch.order != "in-order") return nullptr;
  const auto residents = static_cast<size_t>(occupancy(executor.demand(), config).groups) * config.simd.count;
  if (!exec::GroupsAhead::suits(executor, options.control, true) || config::keeps_state(config)) return nullptr;
  return std::make_unique<exec::GroupsAhead>(executor, options.control, residents,
                                             [&] { return std::make_unique<StepRecorder>(config); });
}

}  // namespace

RunResult simulate(exec::Executor& executor, const config::Config& config, const SimulationOptions& options) {
  while (const auto ahead = begin_threads(executor, config, options)) {
    SimulationOptions threaded = options;
    threaded.ahead = ahead.get();
    RunResult result = run_on_model(executor, config, threaded);
    if (result.failure && !ahead->winding_down()) continue;
    ahead->keep();
    return result;
  }
  return run_on_model(executor, config, options);
}

}  // namespace vliw5::timing
