#include "sim/timing/gpu.hpp"

#include <fmt/core.h>

#include <deque>
#include <map>
#include <optional>

#include "sim/config/settings.hpp"
#include "sim/timing/extension/probes.hpp"
#include "sim/timing/occupancy.hpp"
#include "sim/timing/systemc/tlm_bridge.hpp"
#include "sim/timing/timed_run.hpp"
#include "support/errors.hpp"

namespace vliw5::timing {

using sc_core::sc_module_name;

class BlockView : public BlockModule {
 public:
  BlockView(const sc_module_name& name, const std::optional<TimedRun>& run) : BlockModule(name), run_(run) {}
  std::string state() const override { return run_ ? run_->describe(basename()) : ""; }

 private:
  const std::optional<TimedRun>& run_;
};

class BridgedCut : public LinkCut {
 public:
  BridgedCut(const sc_module_name& name, const std::string& link, const config::Config& config, const Clock& clock)
      : LinkCut(name), bridge("bridge", link, config, clock) {
    // The sockets call members of the class that they are declared for.
    using Transport = tlm::tlm_sync_enum (LinkCut::*)(tlm::tlm_generic_payload&, tlm::tlm_phase&, sc_core::sc_time&);
    out.register_nb_transport_bw(this, static_cast<Transport>(&BridgedCut::from_target));
    in.register_nb_transport_fw(this, static_cast<Transport>(&BridgedCut::from_initiator));
  }

  Insertion open() { return bridge.open(*out.operator->(), in.size() > 0 ? in.operator->() : nullptr); }

  TlmBridge bridge;

 private:
  tlm::tlm_sync_enum from_target(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return bridge.from_target(payload, phase, delay);
  }
  tlm::tlm_sync_enum from_initiator(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return bridge.from_initiator(payload, phase, delay);
  }
};

// Runs launches in SystemC's time, with a process for each stage.
class ChipModule::Scheduling : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(Scheduling);
  Scheduling(const sc_module_name& name, ChipModule& chip, config::Config checked)
      : sc_module(name), config(std::move(checked)), memory("memory", "dram", config, clock), chip_(chip) {
    clock.period = sc_core::sc_time(1e6 / config.clock.engine_mhz, sc_core::SC_PS).value();
    constexpr uint64_t shortest_period = 100;
    if (clock.period < shortest_period) throw InputError("the Gpu module needs a time resolution of 1 ps");
    // Stages meet only through links, a cycle or more later, so the order in which SystemC runs them cannot matter.
    for (const char* stage : Stages::names) processes_.emplace_back(stage, *this);
    SC_METHOD(begin);
    sensitive << requested_;
    dont_initialize();
  }

  void request(exec::Executor& executor, SimulationOptions options) {
    if (busy()) throw InputError(fmt::format("{} is still running a launch", chip_.name()));
    occupancy(executor.demand(), config);
    const auto are_probes = [](events::Observer* observer) { return dynamic_cast<Probes*>(observer) != nullptr; };
    if (has_probes_ && std::ranges::none_of(options.observers, are_probes))
      throw InputError("a plug-in's probe needs a launch through Device or vliw5::Gpu, which make the executor");
    executor_ = &executor;
    options_ = std::move(options);
    requested_.notify(sc_core::SC_ZERO_TIME);
  }

  bool busy() const { return executor_ != nullptr; }

  const config::Config config;
  Clock clock;
  TlmBridge memory;
  std::map<std::string, BridgedCut*> cuts;  // By link.
  std::optional<TimedRun> run;
  sc_core::sc_event finished;
  RunResult result;

 private:
  // A method that runs one stage, and books its own next wake-up.
  class StageProcess : public sc_core::sc_module, public Alarm {
   public:
    SC_HAS_PROCESS(StageProcess);
    StageProcess(const sc_module_name& name, Scheduling& owner) : sc_module(name), owner_(owner) {
      SC_METHOD(activate);
      sensitive << alarm_;
      dont_initialize();
    }

    void hold(Stage* stage) {
      stage_ = stage;
      alarm_.cancel();
      if (stage != nullptr) stage->attach(this);
    }

    void set(Cycle cycle) override { alarm_.notify(owner_.clock.until(cycle)); }

   private:
    void activate() {
      if (stage_ == nullptr) return;  // The launch failed earlier in this instant.
      TimedRun& launch = *owner_.run;
      if (!launch.activate(*stage_) || (stage_->due() == never && launch.is_over())) owner_.end(launch.finish());
    }

    Scheduling& owner_;
    Stage* stage_ = nullptr;
    sc_core::sc_event alarm_;
  };

  // Whether a socket is bound is known only once simulation runs.
  void begin() {
    clock.origin = Clock::now();
    std::vector<Insertion> insertions;
    if (chip_.memory.size() > 0) insertions.push_back(memory.open(*chip_.memory.operator->(), nullptr));
    for (const auto& [link, cut] : cuts) insertions.push_back(cut->open());
    try {
      run.emplace(*executor_, config, std::move(options_), std::move(insertions));
    } catch (...) {
      return end({{}, std::current_exception()});
    }
    for (size_t i = 0; i < processes_.size(); ++i) processes_[i].hold(run->stages().all()[i]);
    if (!run->start()) end(run->finish());
  }

  void end(RunResult outcome) {
    result = std::move(outcome);
    for (StageProcess& process : processes_) process.hold(nullptr);
    memory.close(result.counters);
    for (const auto& [link, cut] : cuts) cut->bridge.close(result.counters);
    run.reset();
    executor_ = nullptr;
    // The last blocks ran ahead of SystemC's time.
    const Cycle cycles = result.counters.cycles;
    finished.notify(cycles > clock.cycle() ? clock.until(cycles) : sc_core::SC_ZERO_TIME);
  }

  ChipModule& chip_;
  const bool has_probes_ = !config::active_mechanisms(config, Probe::kind).empty();
  std::deque<StageProcess> processes_;
  sc_core::sc_event requested_;
  exec::Executor* executor_ = nullptr;
  SimulationOptions options_;
};

ChipModule::ChipModule(const sc_module_name& name, config::Config config)
    : sc_module(name),
      memory("memory"),
      scheduling_(std::make_unique<Scheduling>("stages", *this, config::checked(std::move(config)))) {
  memory.register_nb_transport_bw(this, &ChipModule::nb_transport_bw);
  for (const std::string& block : block_names(scheduling_->config))
    children_.push_back(std::make_unique<BlockView>(block.c_str(), scheduling_->run));
}

ChipModule::~ChipModule() = default;

LinkCut& ChipModule::cut(const std::string& link) {
  check_link_name(config(), link);
  if (!scheduling_->cuts.contains(link)) {
    simcontext()->hierarchy_push(this);
    auto made = std::make_unique<BridgedCut>((link + "_cut").c_str(), link, config(), scheduling_->clock);
    simcontext()->hierarchy_pop();
    scheduling_->cuts[link] = made.get();
    children_.push_back(std::move(made));
  }
  return *scheduling_->cuts[link];
}

void ChipModule::launch(exec::Executor& executor, SimulationOptions options) {
  scheduling_->request(executor, std::move(options));
}

const config::Config& ChipModule::config() const { return scheduling_->config; }
bool ChipModule::busy() const { return scheduling_->busy(); }
const sc_core::sc_event& ChipModule::finished() const { return scheduling_->finished; }
const RunResult& ChipModule::result() const { return scheduling_->result; }

tlm::tlm_sync_enum ChipModule::nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                               sc_core::sc_time& delay) {
  return scheduling_->memory.from_target(payload, phase, delay);
}

}  // namespace vliw5::timing
