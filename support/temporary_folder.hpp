#pragma once

#include <string>

namespace vliw5 {

// A new folder that only its user can open. It goes with the object, and so does all that is in it.
class TemporaryFolder {
 public:
  // Both throw InputError.
  TemporaryFolder();  // In TMPDIR, or else in /tmp.
  explicit TemporaryFolder(const std::string& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }  // Absolute.

 private:
  std::string path_;
};

}  // namespace vliw5
