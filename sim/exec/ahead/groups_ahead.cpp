#include "sim/exec/ahead/groups_ahead.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <deque>
#include <optional>
#include <tuple>
#include <utility>

#include "sim/exec/ahead/group_runner.hpp"
#include "sim/exec/independence.hpp"

namespace vliw5::exec {

using Duration = std::chrono::nanoseconds;

// Turns that one thread takes together, so that handing them over costs little beside them.
struct GroupsAhead::Batch {
  std::vector<Turn> turns;
  size_t untaken = 0, quota = 0;
  Tape tape;
  Duration took{}, on_checks{};
  std::atomic<bool> done = false;
};

namespace {

using Batch = GroupsAhead::Batch;

// Under `vliw5 exec`, the wall clocks stand still for a helping thread.
Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

size_t threads_of(const RunControl& control) { return control.threads == 0 ? available_cores() : control.threads; }

// A rough count of the launch's bundles, in which memory and loops weigh more.
uint64_t likely_work(const Executor& executor, const isa::Code& code) {
  constexpr uint64_t access = 8, iterations = 256;
  uint64_t work = 0;
  bool loops = false;
  for (uint32_t address = 0; address < code.cf.size(); ++address) {
    const isa::CfInstruction& cf = code.cf[address];
    const bool exports = executor.instruction(address).unit == Unit::memory;
    work += 1 + cf.bundles.size() + access * (cf.fetches.size() + (exports ? 1 : 0));
    loops |= info(cf.op).has(isa::flag::jumps) && cf.target <= address;
  }
  return work * (loops ? iterations : 1) * executor.group_count() * executor.demand().wavefronts;
}

}  // namespace

// Learns how many turns of one kind make a batch.
class BatchSize {
 public:
  size_t get() const { return turns_; }

  void learn(const Batch& batch) {
    constexpr Duration ideal = std::chrono::microseconds(200);
    constexpr size_t most = 256;
    const size_t fitting = batch.turns.size() * ideal / std::max(batch.took, Duration(1));
    turns_ = std::clamp<size_t>(fitting, 1, std::min(4 * turns_, most));
  }

 private:
  size_t turns_ = 1;
};

class GroupsAhead::State {
 public:
  State(Executor& executor, const RunControl& control, size_t residents, MakeRecorder make_recorder)
      : executor_(executor),
        launch_(*executor.launch_),
        guesses_(!launch_.kernel.past.guessed_wrong),
        make_recorder_(std::move(make_recorder)),
        must_pay_(!make_recorder_ && !control.threads_for_any_size),
        threads_(threads_of(control)),
        residents_(std::min<uint64_t>(residents, executor.group_count())),
        group_count_(executor.group_count()),
        regions_(regions_of(writable_memory(launch_))),
        runners_(threads_),
        crew_(threads_, std::chrono::microseconds(control.threads_for_any_size ? 0 : 200)) {}

  State(const State&) = delete;

  ~State() {
    if (kept_) return;
    crew_.stop();
    for (Region& region : regions_) region.restore();
    executor_.forget_groups();
    Past& past = launch_.kernel.past;
    if (checks_cost_too_much_)
      past.checks_cost_too_much = true;
    else if (guessed_wrong_)
      past.guessed_wrong = true;
    else
      past.needed_one_thread = true;
  }

  void keep() {
    crew_.stop();
    kept_ = true;
    for (const auto& runner : runners_) {
      if (!runner) continue;
      runner->guard().flush_sums();
      executor_.add_work(runner->context());
    }
    executor_.threads_used_ = static_cast<int>(crew_.members());
  }

  void start(Resident& resident, uint64_t group_index, int simd) {
    const size_t batches_ahead = 2 * threads_ + 1 + reserve_;
    while (begun_ < group_count_ && (begun_ <= group_index || first_batches_ < batches_ahead)) begin_groups();
    resident.group = &executor_.admit(group_index, simd);
    std::tie(resident.batch, resident.place) = std::exchange(unstarted_[group_index - first_unstarted_], {});
    for (; !unstarted_.empty() && unstarted_.front().first == nullptr; ++first_unstarted_) unstarted_.pop_front();
    wait_for(*resident.batch);
    if (resident.batch->untaken == 1) {
      first_size_.learn(*resident.batch);
      --first_batches_;
      set_reserve(!resident.batch->turns[resident.place].running);
    }
    take(resident);
  }

  void take_turn(Resident& resident) {
    if (resident.batch == forming_) submit(*std::exchange(forming_, nullptr));
    wait_for(*resident.batch);
    if (resident.place == 0) later_size_.learn(*resident.batch);
    take(resident);
  }

  uint64_t wind_down() {
    winding_down_ = true;
    return group_count_ = begun_;
  }

  bool winding_down() const { return winding_down_; }
  Crew& crew() { return crew_; }

 private:
  Batch& new_batch() {
    if (spare_.empty()) return batches_.emplace_back();
    Batch& batch = *spare_.back();
    spare_.pop_back();
    batch.turns.clear();
    batch.tape.clear();
    return batch;
  }

  // A reserve of batches frees a thread to help with the timing for a while. It is cheap only if groups end in their
  // first turn, and so hold no registers while they wait.
  void set_reserve(bool groups_are_short) {
    constexpr size_t deep_reserve = 16;
    reserve_ = groups_are_short && make_recorder_ ? deep_reserve : 0;
    crew_.allow_backlog(reserve_ + threads_ - 2);
  }

  // Near the end they get smaller, so that every thread has some.
  void begin_groups() {
    const uint64_t share = (group_count_ - begun_) / (2 * threads_) + 1;
    const uint64_t count = std::min<uint64_t>(first_size_.get(), share);
    Batch& batch = new_batch();
    for (size_t place = 0; place < count; ++place) {
      batch.turns.push_back({executor_.group_number(begun_++)});
      unstarted_.emplace_back(&batch, place);
    }
    ++first_batches_;
    submit(batch);
  }

  // The tapes of all residents should fit the host's cache. They start short, so that the caller has work soon.
  size_t quota() const {
    constexpr size_t without_tapes = 64 << 10, least = 1 << 10, most = 128 << 10, all_tapes = 3 << 20;
    if (!make_recorder_) return without_tapes;
    const size_t wavefronts = residents_ * launch_.demand.wavefronts;
    return std::clamp(std::min(quotas_given_ / 4, all_tapes) / wavefronts, least, most);
  }

  void submit(Batch& batch) {
    batch.untaken = batch.turns.size();
    batch.quota = quota();
    quotas_given_ += batch.quota * batch.turns.size() * launch_.demand.wavefronts;
    batch.done.store(false, std::memory_order_relaxed);
    crew_.post([this, &batch](size_t member) { run(batch, runners_[member]); });
  }

  // On any thread.
  void run(Batch& batch, std::unique_ptr<GroupRunner>& runner) {
    try {
      if (!runner) runner = make_runner();
      const Duration start = thread_cpu_time();
      const Duration on_earlier_checks = runner->guard().cost();
      for (Turn& turn : batch.turns)
        if (!failed_) runner->run(turn, batch.quota, batch.tape);
      batch.took = thread_cpu_time() - start;
      batch.on_checks = runner->guard().cost() - on_earlier_checks;
    } catch (const WrongGuess&) {
      guessed_wrong_ = failed_ = true;
    } catch (...) {
      failed_ = true;
    }
    batch.done = true;
    batch.done.notify_one();
  }

  std::unique_ptr<GroupRunner> make_runner() {
    return std::make_unique<GroupRunner>(launch_, regions_, guesses_, make_recorder_ ? make_recorder_() : nullptr);
  }

  void wait_for(const Batch& batch) {
    while (!batch.done)
      if (!crew_.help()) batch.done.wait(false);
    if (failed_) throw GaveUp();
  }

  void take(Resident& resident) {
    Batch& batch = *std::exchange(resident.batch, nullptr);
    Turn& turn = batch.turns[resident.place];
    resident.group->working = turn.working;
    resident.group->members[0]->effort = turn.effort;
    const uint64_t resting = hand_out_steps(resident, batch.tape.bytes().subspan(turn.tape_offset), batch.quota);

    if (!turn.running && watched_ == turn.group) watched_.reset();
    if (turn.running && !winding_down_) ask_for_turn(resident, {turn.group, std::move(turn.running), resting});
    if (--batch.untaken > 0) return;
    if (must_pay_) check_that_threads_pay(batch);
    spare_.push_back(&batch);
  }

  // Without timing, a kernel that does little but move memory spends more on the checks than threads win back.
  void check_that_threads_pay(const Batch& batch) {
    using namespace std::chrono_literals;
    spent_ += batch.took;
    on_checks_ += batch.on_checks;
    if (spent_ < 1ms) return;
    Duration on_checks = on_checks_;
    for (const Region& region : regions_) on_checks += region.bytes_kept() * 700ns / 1024;
    if (3 * on_checks < spent_) return;
    checks_cost_too_much_ = true;
    throw GaveUp();
  }

  // Gives the wavefronts that have steps enough for now.
  uint64_t hand_out_steps(const Resident& resident, std::span<const std::byte> recorded, size_t quota) {
    uint64_t resting = 0;
    for (Wavefront* wavefront : resident.group->members) {
      const auto& header = *reinterpret_cast<const TurnHeader*>(recorded.data());
      const std::span steps = recorded.subspan(sizeof header, header.bytes);
      recorded = recorded.subspan(sizeof header + header.bytes);
      executor_.place(*wavefront, header.cf_address, header.unit, header.finished);
      if (resident.tapes.empty()) continue;
      Tape& tape = *resident.tapes[wavefront->index_in_group];
      if (tape.size() > quota) resting |= uint64_t{1} << wavefront->index_in_group;
      tape.write(steps);
    }
    return resting;
  }

  void ask_for_turn(Resident& resident, Turn turn) {
    if (!watched_) {
      watched_ = turn.group;
      turn.watch_among = residents_;
    }
    if (forming_ == nullptr) forming_ = &new_batch();
    resident.batch = forming_;
    resident.place = forming_->turns.size();
    forming_->turns.push_back(std::move(turn));
    const size_t share = residents_ / (4 * threads_);
    if (forming_->turns.size() >= std::min(later_size_.get(), share)) submit(*std::exchange(forming_, nullptr));
  }

  Executor& executor_;
  LaunchState& launch_;
  const bool guesses_;
  const MakeRecorder make_recorder_;
  const bool must_pay_;
  const size_t threads_, residents_;
  uint64_t group_count_;
  bool winding_down_ = false, kept_ = false;

  std::deque<Batch> batches_;
  std::vector<Batch*> spare_;
  size_t quotas_given_ = 0;

  Duration spent_{}, on_checks_{};
  bool checks_cost_too_much_ = false;

  // First turns.
  uint64_t begun_ = 0, first_unstarted_ = 0;
  std::deque<std::pair<Batch*, size_t>> unstarted_;  // From first_unstarted_ to begun_; null once started.
  size_t first_batches_ = 0;                         // With a group that has yet to start.
  size_t reserve_ = 0;                               // Of those, beyond what keeps the threads busy.
  BatchSize first_size_;

  // Later turns.
  Batch* forming_ = nullptr;
  BatchSize later_size_;
  std::optional<uint64_t> watched_;

  // What the threads share. The crew comes last, so that it stops first.
  alignas(64) std::atomic<bool> failed_ = false;
  std::atomic<bool> guessed_wrong_ = false;
  std::deque<Region> regions_;
  std::vector<std::unique_ptr<GroupRunner>> runners_;  // By member.
  Crew crew_;
};

bool GroupsAhead::suits(Executor& executor, const RunControl& control, bool timed) {
  constexpr uint64_t least_work = 30'000;
  constexpr int most_wavefronts = 64;  // Turn::resting has a bit for each.
  LaunchState& launch = *executor.launch_;
  const Past& past = launch.kernel.past;
  if (control.max_cycles != 0 || past.needed_one_thread || (past.checks_cost_too_much && !timed)) return false;
  if (!control.threads_for_any_size && likely_work(executor, launch.kernel.code) < least_work) return false;
  return threads_of(control) > 1 && launch.demand.wavefronts <= most_wavefronts && groups_may_run_ahead(launch);
}

GroupsAhead::GroupsAhead(Executor& executor, const RunControl& control, size_t residents, MakeRecorder make_recorder)
    : state_(std::make_unique<State>(executor, control, residents, std::move(make_recorder))) {}

GroupsAhead::~GroupsAhead() = default;

void GroupsAhead::start(Resident& resident, uint64_t group_index, int simd) {
  state_->start(resident, group_index, simd);
}

void GroupsAhead::take_turn(Resident& resident) { state_->take_turn(resident); }
Crew& GroupsAhead::crew() { return state_->crew(); }
uint64_t GroupsAhead::wind_down() { return state_->wind_down(); }
bool GroupsAhead::winding_down() const { return state_->winding_down(); }
void GroupsAhead::keep() { state_->keep(); }

}  // namespace vliw5::exec
