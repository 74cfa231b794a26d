#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/reader.hpp"

namespace orderonce::store {

// What one check found wrong.
class Findings {
 public:
  void add(std::string description) {
    if (count_++ < kMaxExamples) examples_.push_back(std::move(description));
  }

  std::size_t count() const { return count_; }
  const std::vector<std::string>& examples() const { return examples_; }

 private:
  static constexpr std::size_t kMaxExamples = 10;

  std::size_t count_ = 0;
  std::vector<std::string> examples_;
};

// One promise, recomputed from the stored rows.
struct Check {
  std::string_view promise;
  std::function<void(Reader&, Findings&)> run;
};

// Each row of the query is a fault. Its first cell is put where `description` has {}.
void report_rows(Reader& reader, Findings& findings, std::string_view description, std::string_view sql);

// Runs the checks on one moment of the database, and prints a line for each. True if all hold.
bool run_audit(Connection& connection, const std::vector<Check>& checks);

}  // namespace orderonce::store
