#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "analysis/document.hpp"
#include "sim/launch.hpp"
#include "support/errors.hpp"

namespace vliw5::analysis {

// Who the debugger talks to.
struct Console {
  std::function<std::optional<std::string>()> read;  // The next command. Having none quits.
  std::function<void(const Document&)> write;        // One reply to each command, and one for the first stop.
  std::function<void(const InputError&)> complain;   // Of a wrong command. If it returns, the session goes on.
  std::function<bool()> interrupted;                 // Optional: whether to stop wherever the run is.
};

// The run that a debugger is attached to throws this when the user quits.
class Quit : public Error {
 public:
  Quit() : Error("the debugger quit") {}
};

// Stops a run before its first instruction, and then does as the console says; `help` lists the commands.
class Debugger {
 public:
  explicit Debugger(Console console);
  Debugger(const Debugger&) = delete;
  Debugger& operator=(const Debugger&) = delete;
  ~Debugger();

  // It must outlive the run.
  void attach(RunOptions& options);
  // The reply to the command that let the run end.
  void finish(const Record& stats);

 private:
  class Session;
  std::unique_ptr<Session> session_;
};

}  // namespace vliw5::analysis
