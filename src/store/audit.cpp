#include "store/audit.hpp"

#include <fmt/core.h>

namespace orderonce::store {

void report_rows(Reader& reader, Findings& findings, std::string_view description, std::string_view sql) {
  reader.query(sql, {}, [&](Cells cells) {
    const Cell& subject = cells.front();
    findings.add(fmt::format(fmt::runtime(description), subject.kind == Cell::Kind::integer
                                                            ? std::to_string(subject.number)
                                                            : std::string(subject.bytes)));
  });
}

bool run_audit(Connection& connection, const std::vector<Check>& checks) {
  bool all_hold = true;
  connection.begin_snapshot();
  Reader reader(connection);
  for (const Check& check : checks) {
    Findings findings;
    try {
      check.run(reader, findings);
    } catch (const DatabaseError&) {
      throw;
    } catch (const std::runtime_error& unreadable) {
      findings.add(unreadable.what());
    }
    all_hold = all_hold && findings.count() == 0;
    fmt::print("{}  {}\n", findings.count() == 0 ? "ok    " : "FAILED", check.promise);
    for (const std::string& example : findings.examples()) fmt::print("          {}\n", example);
    if (const auto more = findings.count() - findings.examples().size()) fmt::print("          and {} more\n", more);
  }
  connection.rollback();
  return all_hold;
}

}  // namespace orderonce::store
