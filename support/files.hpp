#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace vliw5 {

constexpr size_t max_source_bytes = size_t{64} << 20;

// Reads a file or a pipe in order. Every failure is an InputError that names the path.
class InputFile {
 public:
  explicit InputFile(std::string path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Fills `bytes` unless the file ends first, and returns how many it read.
  size_t read(std::span<std::byte> bytes);
  // A pipe cannot tell.
  std::optional<size_t> bytes_left() const;

 private:
  std::string path_;
  int descriptor_;
};

std::string read_file(const std::string& path, size_t max_bytes = max_source_bytes);

// A file that appears whole at commit(), or not at all. Construct it before long work, so that a path that cannot be
// written is refused early. A symbolic link is followed; a pipe, a device or /dev/stdout is written directly.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  // Writes what is buffered. Flush each of several files before committing any, so that a full disk replaces none.
  void flush();
  void commit();
  void commit(std::string_view last_text) { write(last_text), commit(); }

  // Whether committing both would lose one of them.
  bool same_file(const OutputFile& other) const { return !target_.empty() && target_ == other.target_; }

 private:
  void open_beside_target();
  void write_through(std::span<const std::byte> bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string target_;     // The regular file to replace; empty when writing directly.
  std::string temporary_;  // The name that the unfinished file has, if it has one.
  std::string pending_;
  int descriptor_ = -1;
};

inline void write_file(const std::string& path, std::string_view text) { OutputFile(path).commit(text); }

}  // namespace vliw5
