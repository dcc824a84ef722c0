#include "support/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "support/errors.hpp"

namespace vliw5 {
namespace {

namespace fs = std::filesystem;

constexpr size_t block_bytes = size_t{1} << 16;
constexpr mode_t new_file_mode = 0666;

[[noreturn]] void fail_to(std::string_view verb, const std::string& path) {
  throw InputError(fmt::format("cannot {} '{}': {}", verb, path, std::generic_category().message(errno)));
}

fs::path own_descriptors() { return fmt::format("/proc/{}/fd", getpid()); }

// Follows links, also to a file that does not exist yet, but stops at one of this process's descriptors.
fs::path resolve(const std::string& typed) {
  constexpr int max_links = 40;
  fs::path path = fs::absolute(typed);
  for (int links = 0; links < max_links; ++links) {
    std::error_code error;
    const fs::path folder = fs::canonical(path.parent_path(), error);
    errno = error.value();
    if (error) fail_to("write", typed);
    path = folder / path.filename();
    if (folder == own_descriptors() || !fs::is_symlink(path, error)) return path;
    path = folder / fs::read_symlink(path);
  }
  errno = ELOOP;
  fail_to("write", typed);
}

std::string temporary_beside(const fs::path& target) {
  static std::atomic<unsigned> serial;
  return target.parent_path() / fmt::format(".vliw5-{}-{}.tmp", getpid(), serial++);
}

}  // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) fail_to("read", path_);
}

InputFile::~InputFile() { close(descriptor_); }

size_t InputFile::read(std::span<std::byte> bytes) {
  size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count = ::read(descriptor_, bytes.data() + filled, bytes.size() - filled);
    if (count == 0) break;
    if (count < 0 && errno == EINTR) throw Interrupted();
    if (count < 0) fail_to("read", path_);
    filled += count;
  }
  return filled;
}

std::optional<size_t> InputFile::bytes_left() const {
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size - lseek(descriptor_, 0, SEEK_CUR);
}

std::string read_file(const std::string& path, size_t max_bytes) {
  InputFile file(path);
  std::string text;
  for (size_t count = block_bytes; count == block_bytes;) {
    const size_t start = text.size();
    text.resize(start + block_bytes);
    count = file.read(std::as_writable_bytes(std::span(text).subspan(start)));
    text.resize(start + count);
    if (text.size() > max_bytes)
      throw InputError(fmt::format("{}: the file is larger than the limit of {} MiB", path, max_bytes >> 20));
  }
  return text;
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (path_.empty()) throw InputError("the name of an output file is empty");
  const fs::path resolved = resolve(path_);
  struct stat status{};
  const bool exists = stat(resolved.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) fail();
  if (exists && resolved.parent_path() == own_descriptors()) {
    // Opening it afresh would lose the position of a shell's redirection.
    descriptor_ = fcntl(std::stoi(resolved.filename()), F_DUPFD_CLOEXEC, 0);
  } else if (exists && !S_ISREG(status.st_mode)) {
    descriptor_ = open(resolved.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && access(resolved.c_str(), W_OK) != 0) fail();
    target_ = resolved;
    open_beside_target();
    if (exists && descriptor_ >= 0) fchmod(descriptor_, status.st_mode & ACCESSPERMS);
  }
  // If the caller has closed standard output, what is printed must not land in this file.
  if (descriptor_ >= 0 && descriptor_ <= STDERR_FILENO)
    close(std::exchange(descriptor_, fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
  if (descriptor_ < 0) fail();
}

// A file without a name leaves nothing behind if the process is killed. NFS and some others do not have them.
void OutputFile::open_beside_target() {
  if (access(own_descriptors().c_str(), F_OK) == 0)
    descriptor_ = open(fs::path(target_).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
  if (descriptor_ >= 0) return;
  temporary_ = temporary_beside(target_);
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, new_file_mode);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (pending_.size() + bytes.size() > block_bytes) flush();
  if (bytes.size() > block_bytes)
    write_through(bytes);
  else
    pending_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
}

void OutputFile::flush() {
  write_through(std::as_bytes(std::span(pending_)));
  pending_.clear();
}

void OutputFile::write_through(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0) fail();
    bytes = bytes.subspan(count);
  }
}

void OutputFile::commit() {
  flush();
  if (target_.empty()) return;
  if (temporary_.empty()) {
    const std::string name = temporary_beside(target_);
    const fs::path nameless = own_descriptors() / std::to_string(descriptor_);
    if (linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
    temporary_ = name;
  }
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  if (errno == EINTR) throw Interrupted();
  fail_to("write", path_);
}

}  // namespace vliw5
