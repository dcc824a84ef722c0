#include <csignal>
#include <cstdio>
#include <new>

#include "cli/command.hpp"

namespace {

int fail(vliw5::cli::ExitStatus status, const char* kind, const char* message) {
  std::fprintf(stderr, "vliw5: %s%s\n", kind, message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace vliw5;
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  try {
    return cli::dispatch({argv + 1, argv + argc});
  } catch (const InputError& error) {
    return fail(cli::bad_input, "error: ", error.what());
  } catch (const ProgramFault& error) {
    return fail(cli::program_fault, "fault: ", error.what());
  } catch (const Interrupted& error) {
    return fail(cli::interrupted, "", error.what());
  } catch (const std::bad_alloc&) {
    return fail(cli::bad_input, "error: ", "the host has too little memory for this job");
  } catch (const std::exception& error) {
    return fail(cli::wrong_result, "internal error, please report it: ", error.what());
  }
}
