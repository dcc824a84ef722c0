#include "sim/timing/gpu.hpp"

#include <fmt/core.h>

#include <deque>
#include <optional>

#include "sim/timing/launch.hpp"
#include "sim/timing/occupancy.hpp"
#include "sim/timing/systemc/external_memory.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {

using sc_core::sc_module_name;

// Runs launches on a module for each stage.
class Gpu::Core : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Core);
  Core(const sc_module_name& name, Gpu& gpu, config::Config config)
      : sc_module(name), external("external", clock_), gpu_(gpu), config_(std::move(config)) {
    clock_.period = sc_core::sc_time(1e6 / config_.clock.engine_mhz, sc_core::SC_PS).value();
    constexpr uint64_t shortest_period = 100;
    if (clock_.period < shortest_period) throw InputError("the Gpu module needs a time resolution of 1 ps");
    // Stages meet only through inboxes, a cycle or more later, so the order in which SystemC runs them cannot matter.
    for (const char* stage : Stages::names) shells_.emplace_back(stage, *this);
    SC_METHOD(begin);
    sensitive << requested_;
    dont_initialize();
  }

  void request(exec::Executor& executor, RunOptions options) {
    if (busy()) throw InputError(fmt::format("{} is still running a launch", gpu_.name()));
    occupancy(executor.demand(), config_);
    executor_ = &executor;
    options_ = std::move(options);
    requested_.notify(sc_core::SC_ZERO_TIME);
  }

  bool busy() const { return executor_ != nullptr; }

  ExternalMemory external;
  sc_core::sc_event finished;
  RunResult result;

 private:
  // The thin shell around one stage: a method that books its own next wake-up.
  class Shell : public sc_core::sc_module, public Alarm {
   public:
    SC_HAS_PROCESS(Shell);
    Shell(const sc_module_name& name, Core& core) : sc_module(name), core_(core) {
      SC_METHOD(run);
      sensitive << alarm_;
      dont_initialize();
    }

    void hold(Stage* stage) {
      stage_ = stage;
      armed_ = false;
      alarm_.cancel();
      if (stage != nullptr) stage->attach(this);
    }

    void set(Cycle cycle) override {
      core_.armed_ += armed_ ? 0 : 1;
      armed_ = true;
      alarm_.notify(core_.clock_.until(cycle));
    }

   private:
    void run() {
      if (stage_ == nullptr) return;  // The launch failed earlier in this instant.
      armed_ = false;
      --core_.armed_;
      if (!core_.launch_->activate(*stage_) || (core_.armed_ == 0 && core_.external.idle())) core_.end();
    }

    Core& core_;
    Stage* stage_ = nullptr;
    bool armed_ = false;
    sc_core::sc_event alarm_;
  };

  // Whether the socket is bound is known only once simulation runs.
  void begin() {
    const bool attached = gpu_.memory.size() > 0;
    clock_.origin = Clock::now();
    launch_.emplace(*executor_, config_, std::move(options_), !attached);
    if (attached) external.open(*gpu_.memory.operator->(), launch_->fabric());
    for (size_t i = 0; i < shells_.size(); ++i) shells_[i].hold(launch_->fabric().stages.all()[i]);
    if (!launch_->start()) end();
  }

  void end() {
    result = launch_->finish();
    for (Shell& shell : shells_) shell.hold(nullptr);
    armed_ = 0;
    external.close();
    launch_.reset();
    executor_ = nullptr;
    // The last blocks ran ahead of SystemC's time.
    finished.notify(result.counters.cycles > clock_.cycle() ? clock_.until(result.counters.cycles)
                                                            : sc_core::SC_ZERO_TIME);
  }

  Gpu& gpu_;
  const config::Config config_;
  Clock clock_;
  std::deque<Shell> shells_;
  int armed_ = 0;
  sc_core::sc_event requested_;
  exec::Executor* executor_ = nullptr;
  RunOptions options_;
  std::optional<Launch> launch_;
};

Gpu::Gpu(const sc_module_name& name, config::Config config)
    : sc_module(name), memory("memory"), core_(std::make_unique<Core>("core", *this, std::move(config))) {
  memory.register_nb_transport_bw(this, &Gpu::nb_transport_bw);
}

Gpu::~Gpu() = default;

void Gpu::launch(exec::Executor& executor, RunOptions options) { core_->request(executor, std::move(options)); }
bool Gpu::busy() const { return core_->busy(); }
const sc_core::sc_event& Gpu::finished() const { return core_->finished; }
const RunResult& Gpu::result() const { return core_->result; }

tlm::tlm_sync_enum Gpu::nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                        sc_core::sc_time& delay) {
  core_->external.receive(payload, phase, delay);
  return tlm::TLM_ACCEPTED;
}

}  // namespace vliw5::timing
