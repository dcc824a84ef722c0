#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace vliw5 {

using Value = std::variant<bool, int64_t, double, std::string, std::vector<std::string>>;

// For people: a real number keeps six digits.
std::string value_text(const Value& value);

// Named values in a fixed order. In JSON and Python, the dots of a key make nested objects.
class Record {
 public:
  using Entry = std::pair<std::string, Value>;

  Record() = default;
  Record(std::initializer_list<Entry> entries) : entries_(entries) {}

  void add(std::string key, Value value) { entries_.emplace_back(std::move(key), std::move(value)); }
  void add_all(const std::string& prefix, const Record& other);  // As "prefix.key".
  Record under(const std::string& prefix) const;                 // The reverse.

  const Value* find(std::string_view key) const;
  // These throw InputError if the key is absent.
  const Value& at(std::string_view key) const;
  double number(std::string_view key) const;
  std::string text(std::string_view key) const { return value_text(at(key)); }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Record&) const = default;

 private:
  std::vector<Entry> entries_;
};

// Rows that share their keys.
using Table = std::vector<Record>;

// Aligned columns under the keys, numbers to the right.
std::string table_text(const Table& table);
std::string table_markdown(const Table& table);

}  // namespace vliw5
