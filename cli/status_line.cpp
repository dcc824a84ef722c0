#include "cli/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "support/environment.hpp"

namespace vliw5::cli {
namespace {

// The controls are the VT100's.
constexpr std::string_view save_cursor = "\0337", restore_cursor = "\0338";
constexpr std::string_view scroll_if_at_bottom = "\033D\033[A", scroll_everything = "\033[r";

std::string row_with(int row, std::string_view text) { return fmt::format("\033[{};1H\033[K{}", row, text); }
std::string scroll_above(int row) { return fmt::format("\033[1;{}r", row - 1); }

void send_aside(std::string_view before, const std::string& controls) {
  std::fputs(fmt::format("{}{}{}{}", before, save_cursor, controls, restore_cursor).c_str(), stderr);
}

}  // namespace

bool StatusLine::possible() { return isatty(STDERR_FILENO) && environment_variable("TERM") != "dumb"; }

StatusLine::~StatusLine() {
  if (row_ > 0) send_aside("", std::string(scroll_everything) + row_with(row_, ""));
}

bool StatusLine::due() const {
  if (Clock::now() < next_) return false;
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground < 0 || foreground == getpgrp();
}

void StatusLine::show(std::string_view text) {
  next_ = Clock::now() + std::chrono::milliseconds(200);
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 3 || size.ws_col == 0) size = {24, 80};
  std::string shown(text.substr(0, size.ws_col - 1));
  std::ranges::replace_if(shown, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  const bool moved = row_ != size.ws_row;
  row_ = size.ws_row;
  send_aside(moved ? scroll_if_at_bottom : "", scroll_above(row_) + row_with(row_, shown));
}

}  // namespace vliw5::cli
