#include "sim/report/paragraph.hpp"

#include <algorithm>

namespace vliw5::report {

std::string paragraph(std::string_view text, std::string lead, size_t columns) {
  const size_t room = columns - lead.size();
  std::string lines;
  do {
    size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == text.npos) end = std::min(text.find(' '), text.size());  // A word that is too long stays whole.
    lines.append(lead).append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
    lead.assign(lead.size(), ' ');
  } while (!text.empty());
  return lines;
}

}  // namespace vliw5::report
