#include "analysis/debugger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/code/listing.hpp"
#include "analysis/debug/breakpoints.hpp"
#include "analysis/debug/show_code.hpp"
#include "analysis/debug/show_values.hpp"
#include "analysis/view.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace vliw5::analysis {
namespace {

using ProbeTime = compiler::debug::Probe::Time;

// Up to a comment.
std::vector<std::string> words_of(std::string_view command) {
  std::vector<std::string> words;
  for (const std::string& line : source_lines(command))
    for (const std::string_view word : split(split(line, "#;").front(), " "))
      if (!word.empty()) words.emplace_back(word);
  return words;
}

std::optional<std::string> fault_message(const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
    return std::nullopt;
  } catch (const ProgramFault& fault) {
    return fault.what();
  } catch (...) {  // The run's caller gets it, as it does a fault.
    return std::nullopt;
  }
}

}  // namespace

class Debugger::Session : public Watcher {
 public:
  explicit Session(Console console) : console_(std::move(console)) {}

  const Console& console() const { return console_; }

  void begin_launch(const Kernel& next, const exec::Executor& executor) override {
    if (launches() == 0 || &next.program() != &kernel().program()) program_.read_source(next);
    Watcher::begin_launch(next, executor);
    program_.kernel = &inspection().kernel();
    program_.numbers = first_numbers(code());
    stopped_ = {};
    running_.reset();
    followed_thread_.reset();
    records_.clear();
  }

  void launch_started(const events::Inspector& inspector) override { inspector_ = &inspector; }

  void step_started(const events::StepEvent& event) override {
    settle(std::nullopt);
    step_start_ = event.start;
    if (event.kind != events::StepKind::alu && event.cf_address < code().cf.size())
      reach({inspection().find(event.simd, event.wavefront), event.wavefront, event.cf_address}, event.start);
  }

  // A clause takes effect whole when it issues. Its bundles' cycles follow from that one's, LDS delays aside.
  void before_bundle(const exec::Wavefront& wavefront, uint32_t bundle) {
    settle(bundle);
    const Cycle pass = inspection().pass_of(wavefront, bundle);
    reach({&wavefront, inspection().number(wavefront), wavefront.next.cf_address, bundle},
          step_start_ + pass * 2 * kernel().config().pass_cycles());
  }

  void wavefront_ended(const events::WavefrontEvent& event) override {
    settle(std::nullopt);
    const exec::Wavefront* wavefront = inspection().find(event.simd, event.wavefront);
    if (wavefront->covered) reach({wavefront, event.wavefront, wavefront->next.cf_address, {}, true}, event.cycle);
    if (followed_ == event.wavefront) followed_.reset();
    records_.erase(event.wavefront);
  }

  // After a fault or a hang the state is still there to look at.
  void launch_ended(Cycle cycles) override {
    const std::optional<std::string> fault = fault_message(inspector_->failure());
    const std::vector<const exec::Wavefront*> residents = inspection().residents();
    if (fault && !residents.empty()) {
      const bool last_is_resident = std::ranges::count(residents, stopped_.wavefront) > 0;
      stopped_ = position_of(last_is_resident ? *stopped_.wavefront : *residents.front());
      cycle_ = elapsed() + cycles;
      converse("fault", {{"fault", *fault}}, "Stopped at a fault: " + *fault);
    }
    Watcher::launch_ended(cycles);
  }

 private:
  enum class Pace : uint8_t { bundle, line, clause, wavefront, run };

  // What was last let run.
  struct Running {
    const exec::Wavefront* wavefront;
    Site site;
    exec::LaneMask lanes;
  };

  struct Command {
    std::string_view names, operands, help;
    std::optional<Document> (*run)(Session&, Words);  // No reply means that the run goes on.
  };
  static std::span<const Command> commands();

  Scope scope_at(const Position& at) { return {program_, inspection(), at, records_[at.number]}; }

  // Steps run one at a time, so any event means that the last one is over. `next_bundle` is of the same clause.
  void settle(std::optional<uint32_t> next_bundle) {
    const std::optional<Running> done = std::exchange(running_, std::nullopt);
    if (!done) return;
    Position at = position_of(*done->wavefront);
    at.bundle = next_bundle;
    const Scope scope = scope_at(at);
    scope.take_copies(done->site, ProbeTime::completion, done->lanes);
    if (const std::optional<Hit> hit = breakpoints_.after(scope, done->site, done->lanes)) stop_at(*hit);
  }

  void reach(const Position& at, Cycle cycle) {
    stopped_ = at;
    cycle_ = elapsed() + cycle;
    const Scope scope = scope_at(at);
    scope.take_copies(at.site(), ProbeTime::arrival, at.lanes());
    if (const std::optional<Hit> hit = breakpoints_.before(scope, cycle_))
      stop_at(*hit);
    else if (console_.interrupted && console_.interrupted())
      converse("interrupt");
    else if (ends_steps(at))
      converse("step");
    scope.take_copies(at.site(), ProbeTime::issue, at.lanes());
    if (!at.ended) running_ = {at.wavefront, at.site(), at.lanes()};
  }

  bool ends_steps(const Position& at) {
    if (pace_ == Pace::run || followed_.value_or(at.number) != at.number) return false;
    followed_ = at.number;
    // After a stop for a NaN or a write, the wavefront comes to the place where it already stands.
    if (std::exchange(stands_at_, std::nullopt) == at.site() && !at.ended && pace_ != Pace::line) return false;
    const bool counts = pace_ == Pace::bundle || (pace_ == Pace::clause && at.starts_instruction()) ||
                        (pace_ == Pace::line && enters_line(at));
    return at.ended || (counts && --steps_left_ == 0);
  }

  // One that the followed thread runs. A loop's next trip enters its line anew.
  bool enters_line(const Position& at) {
    const std::vector<uint32_t> lines = statements_at(program_, at);
    const std::optional<int> lane = followed_lane(at);
    if (lines.empty() || (lane ? at.lanes() >> *lane & 1 : at.lanes()) == 0) return false;
    const bool loops = at.site() <= std::exchange(last_site_, at.site());
    const bool is_new = !std::ranges::includes(last_lines_, lines);
    last_lines_ = lines;
    return loops || is_new;
  }

  std::optional<int> followed_lane(const Position& at) const {
    return followed_thread_ ? lane_of(*at.wavefront, *followed_thread_) : std::nullopt;
  }

  Position position_of(const exec::Wavefront& wavefront) const {
    const uint32_t cf = wavefront.next.cf_address;
    return {&wavefront, inspection().number(wavefront), cf, {}, wavefront.finished || cf >= code().cf.size()};
  }

  void stop_at(const Hit& hit) {
    stopped_ = hit.at;
    if (const std::optional<int> lane = hit.at.lane) followed_thread_ = hit.at.wavefront->positions.of_lane(*lane);
    Record reason{{"breakpoint", static_cast<int64_t>(hit.id)}};
    if (!hit.remark.empty()) reason.add("remark", hit.remark);
    converse("breakpoint", reason,
             fmt::format("Stopped at breakpoint {}{}{}", hit.id, hit.remark.empty() ? "" : ": ", hit.remark));
  }

  void converse(const std::string& reason, const Record& details = {}, const std::string& headline = "") {
    Document stop = turn_to(stopped_);
    stop.values.add("stop", reason);
    for (const auto& [key, value] : details) stop.values.add(key, value);
    if (!headline.empty()) stop.text = headline + '\n' + stop.text;
    console_.write(stop);
    while (obey_next_command()) {
    }
  }

  Document turn_to(const Position& at) {
    chosen_ = at;
    chosen_.lane = followed_lane(at);
    scope_at(at).take_copies(at.site(), ProbeTime::arrival, at.lanes());
    return where();
  }

  // False once the run should go on.
  bool obey_next_command() {
    const std::optional<std::string> line = console_.read();
    if (!line) throw Quit();
    std::optional<Document> reply;
    try {
      const std::vector<std::string> words = words_of(*line);
      if (words.empty()) return true;
      reply = run_command(to_lower(words[0]), Words(words).subspan(1));
    } catch (const InputError& error) {
      console_.complain(error);
      return true;
    }
    if (reply) console_.write(*reply);
    return reply.has_value();
  }

  std::optional<Document> run_command(const std::string& name, Words operands) {
    std::vector<std::string> known;
    for (const Command& command : commands()) {
      const std::vector<std::string_view> names = split(command.names, " ");
      known.emplace_back(names.front());
      if (std::ranges::count(names, name) == 0) continue;
      if (command.operands.empty() && !operands.empty()) throw InputError(known.back() + " takes nothing after it");
      return in_context(known.back(), [&] { return command.run(*this, operands); });
    }
    throw InputError(fmt::format("there is no command '{}'{}", name, suggestion(name, known)));
  }

  std::nullopt_t go_on(Pace pace, Words words) {
    if (pace == Pace::bundle && !words.empty() && to_lower(words[0]) == "line")
      return go_on(Pace::line, words.subspan(1));
    if (words.size() > 1) throw InputError("expected one count");
    steps_left_ = words.empty() ? 1 : parse_count(words[0], 1, INT64_MAX);
    pace_ = pace;
    stands_at_ = chosen_.cause ? std::optional(chosen_.site()) : std::nullopt;
    last_site_ = chosen_.cause ? chosen_.cause->site : chosen_.site();
    last_lines_ = chosen_.cause ? std::vector{chosen_.cause->line} : statements_at(program_, chosen_);
    followed_ = chosen_.wavefront->finished && chosen_.number != stopped_.number ? stopped_.number : chosen_.number;
    return std::nullopt;
  }

  Document where() const {
    Document reply = show_position(program_, inspection(), chosen_);
    reply.values.add("cycle", static_cast<int64_t>(cycle_));
    reply.values.add("launch", static_cast<int64_t>(launches() - 1));
    const std::string launch = launches() > 1 ? fmt::format(", launch {}", launches() - 1) : "";
    reply.text = fmt::format("Cycle {}{}: {}", cycle_, launch, reply.text);
    return reply;
  }

  Document choose(Words words) {
    if (words.size() != 1) throw InputError("expected the number of a wavefront");
    const uint64_t number = parse_count(words[0], 0, INT64_MAX);
    const std::vector<const exec::Wavefront*> residents = inspection().residents();
    const auto found = std::ranges::find(residents, number, [&](const auto* one) { return inspection().number(*one); });
    if (found == residents.end())
      throw InputError(fmt::format("{} is not resident; `waits` lists those that are", number));
    followed_thread_.reset();
    return turn_to(number == stopped_.number ? stopped_ : position_of(**found));
  }

  Document choose_thread(Words words) {
    if (words.size() != 1) throw InputError("expected a thread's place in the grid, as X or X,Y");
    const ThreadId thread = parse_thread(words[0], inspection().geometry());
    for (const exec::Wavefront* wavefront : inspection().residents()) {
      if (!lane_of(*wavefront, thread)) continue;
      followed_thread_ = thread;
      return turn_to(wavefront == stopped_.wavefront ? stopped_ : position_of(*wavefront));
    }
    throw InputError(fmt::format("{0} is not resident; `break thread {0}` stops when it is", words[0]));
  }

  Document waits() const {
    Document reply{.text = inspector_->describe() + '\n'};
    reply.values.add("waits", source_lines(inspector_->describe()));
    return reply;
  }

  static Document help() {
    Table table;
    for (const Command& command : commands()) {
      const std::vector<std::string_view> names = split(command.names, " ");
      Record& row = table.emplace_back();
      row.add("command", fmt::format("{} {}", names.front(), command.operands));
      row.add("also", std::vector<std::string>(names.begin() + 1, names.end()));
      row.add("does", std::string(command.help));
    }
    return {.tables = {{"commands", table}}, .text = table_text(table)};
  }

  const Console console_;
  const events::Inspector* inspector_ = nullptr;
  ProgramText program_;
  Breakpoints breakpoints_;
  Cycle step_start_ = 0, cycle_ = 0;
  Position stopped_, chosen_;  // The second is the one that commands look at.
  Pace pace_ = Pace::bundle;
  uint64_t steps_left_ = 1;
  std::optional<uint64_t> followed_;  // The wavefront whose steps count; none means whichever moves next.
  std::optional<ThreadId> followed_thread_;
  std::optional<Running> running_;
  std::map<uint64_t, Records> records_;  // By wavefront.
  // For stepping: where the wavefront was, and on which lines.
  std::optional<Site> stands_at_;
  Site last_site_;
  std::vector<uint32_t> last_lines_;
};

#define DOES(expression) \
  [](Session& s [[maybe_unused]], Words words [[maybe_unused]]) -> std::optional<Document> { return expression; }

// clang-format off
std::span<const Debugger::Session::Command> Debugger::Session::commands() {
  static const Command all[] = {
    {"step s", "[line] [N]", "Runs the wavefront's next bundle or CF instruction, or to its next source line", DOES(s.go_on(Pace::bundle, words))},
    {"next n clause", "[N]", "Runs it to its next CF instruction", DOES(s.go_on(Pace::clause, words))},
    {"finish", "", "Runs it to its end", DOES(s.go_on(Pace::wavefront, words))},
    {"continue c run", "", "Runs to a breakpoint, a fault or the end", DOES(s.go_on(Pace::run, words))},
    {"break b", "PLACE [wavefront N] [thread X,Y] [if CONDITION]",
     "Stops at line N, cf N, bundle N, cycle N, thread X,Y, nan or write ELEMENT", DOES(s.breakpoints_.add(words, s.scope_at(s.chosen_)))},
    {"delete d", "[N...]", "Removes breakpoints; by default all", DOES(s.breakpoints_.remove(words))},
    {"breakpoints", "", "Lists them", DOES(s.breakpoints_.list())},
    {"wavefront w", "N", "Turns to another resident wavefront", DOES(s.choose(words))},
    {"thread t", "X[,Y[,Z]]", "Follows one resident thread", DOES(s.choose_thread(words))},
    {"where", "", "Shows what runs next", DOES(s.where())},
    {"list l", "[CF|all]", "Shows a CF instruction and its clause", DOES(show_listing(s.program_, s.chosen_, words))},
    {"source", "[LINE|all]", "Shows the source around a line", DOES(show_source(s.program_, s.chosen_, words))},
    {"print p", "EXPRESSION [FORM] [LANES|all]", "Shows a[i], IL's r1.x or the machine's R1.x; as float, double, int, uint or hex",
     DOES(show_expression(s.scope_at(s.chosen_), words))},
    {"variables locals", "", "Shows every variable or IL register of one thread", DOES(show_variables(s.scope_at(s.chosen_)))},
    {"memory x", "BUFFER [INDEX [COUNT]] [FORM]", "Shows elements of device memory", DOES(show_memory(s.scope_at(s.chosen_), words))},
    {"masks", "", "Shows which lanes work", DOES(show_masks(s.chosen_))},
    {"stack", "", "Shows the pushes, loops and calls, innermost first", DOES(show_stack(s.chosen_))},
    {"lds", "[OFFSET [COUNT]] [FORM]", "Shows the group's LDS from a byte offset", DOES(show_lds(s.scope_at(s.chosen_), words))},
    {"waits", "", "Shows what each wavefront and block waits for", DOES(s.waits())},
    {"help h", "", "Shows this", DOES(help())},
    {"quit q", "", "Ends the run where it is", [](Session&, Words) -> std::optional<Document> { throw Quit(); }},
  };
  return all;
}
// clang-format on

Debugger::Debugger(Console console) : session_(std::make_unique<Session>(std::move(console))) {}
Debugger::~Debugger() = default;

void Debugger::attach(RunOptions& options) {
  if (options.functional) throw InputError("the debugger needs the timing model, so the run cannot be functional");
  session_->attach(options);
  options.before_bundle = [this](const exec::Wavefront& wavefront, uint32_t bundle) {
    session_->before_bundle(wavefront, bundle);
  };
}

void Debugger::finish(const Record& stats) {
  Document reply{.text = fmt::format("The run has ended after {} cycles.\n", stats.text("cycles"))};
  reply.values.add("stop", "end");
  reply.values.add_all("result", stats);
  session_->console().write(reply);
}

}  // namespace vliw5::analysis
