#include "support/process.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace vliw5 {
namespace {

constexpr size_t max_message_bytes = 1 << 20;
#ifdef VLIW5_SANITIZE
constexpr rlimit memory_limit{RLIM_INFINITY, RLIM_INFINITY};  // The sanitizer reserves terabytes of addresses.
#else
constexpr rlimit memory_limit{rlim_t{2} << 30, rlim_t{2} << 30};  // A runaway macro allocates without end.
#endif

template <class Number>
Number checked(Number result) {
  if (result < 0) throw Error(fmt::format("cannot run the compiler: {}", std::strerror(errno)));
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(checked(number)) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  int number() const { return number_; }

 private:
  int number_;
};

void fill(const Descriptor& file, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();)
    done += checked(pwrite(file.number(), &bytes[done], bytes.size() - done, static_cast<off_t>(done)));
}

std::string contents(const Descriptor& file, size_t most_bytes = SIZE_MAX) {
  std::string bytes(std::min<size_t>(checked(lseek(file.number(), 0, SEEK_END)), most_bytes), 0);
  bytes.resize(checked(pread(file.number(), bytes.data(), bytes.size(), 0)));
  return bytes;
}

pid_t spawn(const std::vector<std::string>& command, const std::array<int, 4>& streams, std::chrono::seconds limit) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < std::ssize(streams); ++stream)
    posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  pid_t child = 0;
  const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  // These fail only if a lower limit is in force. At the hard limit of time, the signal is SIGKILL.
  const rlimit time_limit{static_cast<rlim_t>(limit.count()), static_cast<rlim_t>(limit.count())};
  prlimit(child, RLIMIT_CPU, &time_limit, nullptr);
  prlimit(child, RLIMIT_AS, &memory_limit, nullptr);
  return child;
}

}  // namespace

std::string find_program(const std::string& name) {
  const auto runs = [](const std::string& path) { return access(path.c_str(), X_OK) == 0; };
  if (name.find('/') != std::string::npos) return runs(name) ? name : "";
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders ? folders : "/usr/bin", ":"))
    if (std::string path = fmt::format("{}/{}", folder, name); runs(path)) return path;
  return "";
}

Finished run_program(const std::vector<std::string>& command, std::string_view input, std::chrono::seconds limit) {
  const Descriptor in(memfd_create("input", MFD_CLOEXEC)), out(memfd_create("output", MFD_CLOEXEC)),
      messages(memfd_create("messages", MFD_CLOEXEC)), result(memfd_create("result", MFD_CLOEXEC));
  fill(in, input);
  const pid_t child = spawn(command, {in.number(), out.number(), messages.number(), result.number()}, limit);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  Finished finished{contents(out), contents(messages, max_message_bytes), "", contents(result)};
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    finished.failure = fmt::format("killed, perhaps at its limit of {} s", limit.count());
  else if (WIFSIGNALED(status))
    finished.failure = strsignal(WTERMSIG(status));
  else if (WEXITSTATUS(status) != 0)
    finished.failure = fmt::format("exit status {}", WEXITSTATUS(status));
  else if (finished.output.empty() &&
           finished.result.empty())  // A host program that ignores SIGCHLD hides the status from us.
    finished.failure = "no output";
  return finished;
}

}  // namespace vliw5
