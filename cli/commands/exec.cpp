#include <fmt/format.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "analysis/page/program_page.hpp"
#include "cli/child.hpp"
#include "cli/options.hpp"
#include "cli/program_environment.hpp"
#include "cli/status_line.hpp"
#include "drivers/common/collector.hpp"
#include "frontend_llvm/options.hpp"
#include "sim/report/figures.hpp"
#include "sim/threads.hpp"

namespace vliw5::cli {
namespace {

Options exec_options() {
  return chip_options(drivers::default_chip) +
         Options{{"functional", "", "Results without timing"},
                 sample_option(),
                 threads_option(),
                 {"devices", "N", "Gives the program N GPUs, each with its own clock"},
                 {"clock", "simulated|host", "What the program's own timers read; default simulated"},
                 {"max-cycles", "N", "Stops a launch there; by default only in a loop that is proved endless"},
                 build_option(),
                 {"save", "F.json", "Writes the totals, with a result for each kernel"},
                 {"report", "F.html", "Writes a timeline, and a page for each kernel"},
                 {"end-with-parent", "", "Ends the program if the process that started vliw5 ends"}};
}

// The options go before the variables of the environment, which the drivers would otherwise read.
drivers::Settings chosen_settings(const Arguments& arguments) {
  drivers::Settings settings =
      drivers::settings_from_environment({arguments.value("chip"), arguments.all("set"), arguments.all("plugin")});
  settings.devices = static_cast<int>(arguments.count("devices", 1, drivers::max_devices).value_or(settings.devices));
  if (const auto limit = arguments.count("max-cycles", 1)) settings.options.max_cycles = limit;
  if (arguments.parsed("build-options", opencl_c::compiler_options))
    settings.build_options += ' ' + *arguments.value("build-options");
  settings.options.functional |= arguments.has("functional");
  settings.options.sample |= arguments.has("sample");
  if (const auto threads = arguments.parsed("threads", parse_threads)) settings.options.threads = threads;
  settings.exec_shows_progress = StatusLine::possible();
  settings.exec_wants_profiles = arguments.has("report");
  if (settings.options.functional && arguments.has("report"))
    throw InputError("a functional run has no timing for a report to show");
  return settings;
}

bool wants_simulated_clock(const Arguments& arguments) {
  const std::string clock = arguments.value("clock").value_or("simulated");
  if (clock != "simulated" && clock != "host") throw InputError("--clock " + clock + ": expected simulated or host");
  return clock == "simulated";
}

std::string progress_text(const drivers::Collector& collector) {
  const report::Measurement& whole = collector.totals().whole();
  std::string text =
      fmt::format("vliw5: {} {}", fmt::group_digits(whole.launches), whole.launches == 1 ? "launch" : "launches");
  if (whole.counters)
    text +=
        ", " + report::duration(whole.stats().number("seconds")) + (whole.is_estimate() ? " estimated" : " simulated");
  if (const auto& running = collector.running())
    text += fmt::format("; {:.0f}% of {}", 100 * running->share, running->kernel);
  return text;
}

void follow(Child& child, drivers::Collector& collector, bool shows_progress) {
  // Waking for each small launch would cost more than adding it up. Only a flood is taken without a pause.
  constexpr int pause_ms = 25;
  constexpr size_t flood_bytes = 512 << 10;
  StatusLine status;
  while (!child.ended()) {
    child.wait(collector.receive() < flood_bytes ? pause_ms : 0);
    const bool has_begun = collector.running() || collector.totals().whole().launches > 0;
    if (shows_progress && has_begun && status.due()) status.show(progress_text(collector));
  }
  collector.finish(child.shell_status());
}

void tell(const std::string& text) { std::fputs(text.c_str(), stderr); }

// It names the first kernel that faulted. The driver has given the whole message already.
void throw_if_faulted(const report::Totals& totals) {
  const report::Measurement& whole = totals.whole();
  for (const report::Measurement& kernel : totals.kernels())
    if (kernel.faulted_launches > 0 && kernel.fault == whole.fault)
      throw ProgramFault(fmt::format("{} of {} launches faulted, first in kernel {}: {}", whole.faulted_launches,
                                     whole.launches, kernel.main.kernel,
                                     whole.fault.substr(0, whole.fault.find('\n'))));
}

ExitStatus exec_program(const Arguments& arguments) {
  if (arguments.has("end-with-parent")) prctl(PR_SET_PDEATHSIG, SIGTERM);
  drivers::Settings settings = chosen_settings(arguments);
  std::optional<OutputFile> saved;
  std::optional<analysis::ProgramPage> page;
  if (const auto path = arguments.value("save")) saved.emplace(output_path(arguments, *path));
  if (const auto path = arguments.value("report")) page.emplace(output_path(arguments, *path), settings.chip);
  if (saved && page && saved->same_file(page->file())) throw InputError("--save and --report name the same file");

  const ProgramEnvironment environment(settings, wants_simulated_clock(arguments));
  drivers::Collector collector(settings, arguments.operands, page ? &*page : nullptr);
  Child child(arguments.operands);
  follow(child, collector, settings.exec_shows_progress);

  std::signal(SIGPIPE, SIG_IGN);  // The files are wanted even if nobody reads the summary.
  const report::Document document = collector.totals().document();
  tell("\nvliw5: " + document.text);
  for (const std::string& note : collector.notes()) tell("vliw5: note: " + note + '\n');
  if (const int signal = child.ending_signal())
    tell(fmt::format("vliw5: the program was ended by signal {} ({}); the totals go up to then\n", signal,
                     strsignal(signal)));
  if (saved) saved->commit(document.json());
  if (page) {
    page->write(collector.totals());
    page->file().commit();
  }
  throw_if_faulted(collector.totals());
  return static_cast<ExitStatus>(child.shell_status());
}

const Registration exec_command({"exec",
                                 {"-- PROGRAM", "[ARG...]"},
                                 "Runs an OpenCL or CAL program on the simulator, and adds up its launches",
                                 exec_options(),
                                 exec_program});

}  // namespace
}  // namespace vliw5::cli
