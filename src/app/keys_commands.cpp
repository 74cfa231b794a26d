#include <fmt/core.h>

#include "app/commands.hpp"
#include "app/files.hpp"
#include "app/progress_bar.hpp"
#include "app/storage.hpp"
#include "core/text.hpp"
#include "guard/actions.hpp"
#include "shop/card_keys/batches.hpp"
#include "shop/card_keys/export.hpp"
#include "shop/card_keys/import.hpp"

namespace orderonce::app {
namespace {

using shop::ImportReport;

// These work on the database itself, whether or not a server is running.
struct OpenShop {
  explicit OpenShop(const std::string& config_file) : config(load_config(config_file)) {}

  Config config;
  Storage storage{config, Storage::User::command};
  shop::Shop shop{config.shop, storage.store, storage.workers, storage.master};
};

shop::KeyFormat format_of(const KeysOptions& options) {
  if (const auto given = from_name<shop::KeyFormat>(options.format)) return *given;
  const std::string extension = to_lower(std::filesystem::path(options.file).extension().string());
  if (extension.starts_with(".xls")) return shop::KeyFormat::xlsx;
  return extension == ".csv" || extension == ".tsv" ? shop::KeyFormat::csv : shop::KeyFormat::text;
}

// The messages name options as the HTTP route takes them.
std::string with_command_line_options(std::string message) {
  for (const auto& [parameter, option] : {std::pair(" charset=", " --charset="),
                                          {" column=", " --column="},
                                          {" sheet=", " --sheet="},
                                          {" first_line=", " --first-line="}}) {
    for (auto at = message.find(parameter); at != std::string::npos; at = message.find(parameter)) {
      message.replace(at, std::string_view(parameter).size(), option);
    }
  }
  return message;
}

std::string describe_duplicate(const ImportReport::Duplicate& duplicate) {
  switch (duplicate.cause) {
    case ImportReport::Cause::repeated_in_file: return fmt::format("repeats line {}", duplicate.first_line);
    case ImportReport::Cause::in_stock: return "is in stock already";
    case ImportReport::Cause::sold: return "has been sold";
    default: return "is in stock under " + duplicate.sku;
  }
}

void print_report(const ImportReport& report) {
  for (const auto& duplicate : report.listed)
    fmt::print("line {}: skipped, {}\n", duplicate.line, describe_duplicate(duplicate));
  if (const auto more = report.duplicates - std::ssize(report.listed)) fmt::print("and {} more\n", more);
  fmt::print("{} {} keys, from line {} on; {} duplicates.\n", report.is_dry_run ? "Dry run: would add" : "Added",
             report.added, report.first_line, report.duplicates);
  if (report.batch_id) fmt::print("To undo it: orderonce keys withdraw {}\n", format_id(*report.batch_id));
}

Task<Result<void>> run_import(shop::KeyImport& import, store::Store& store, std::string_view file,
                              guard::Action action) {
  Result<void> done = co_await import.load(file);
  if (done) {
    action.result = json::object_of(import.report(), shop::write_report);
    done = co_await store.write([&](store::Batch& batch) {
      const Result<void> finished = import.finish(batch);
      if (finished && !import.report().is_dry_run) guard::record_action(batch, action);
      return finished;
    });
  }
  if (done) co_return done;
  co_await import.discard();
  co_return fail(done.error().code, with_command_line_options(done.error().detail));
}

}  // namespace

int import_keys(const std::string& config_file, const KeysOptions& options) {
  const std::string file = read_file(options.file, guard::kMaxFileSize);
  OpenShop open(config_file);
  shop::KeyFileOptions reading = options.reading;
  reading.format = format_of(options);
  ProgressBar bar(options.is_dry_run ? "Checking" : "Importing");
  shop::KeyImport import(open.shop, options.sku, reading, options.is_dry_run,
                         [&](std::int64_t done, std::int64_t total) { bar.show(done, total); });
  open.storage.run(run_import(import, open.storage.store, file, {.action = "keys import " + options.sku}));
  if (const shop::KeyFileView& view = *import.view(); view.sheets.size() > 1) {
    fmt::print("Read the sheet \"{}\", one of {}; --sheet chooses another.\n",
               is_printable(view.sheet) ? view.sheet : "?", view.sheets.size());
  }
  print_report(import.report());
  return 0;
}

int export_keys(const std::string& config_file, const KeysOptions& options) {
  // Typing export for import would otherwise destroy the supplier's file.
  if (options.file != "-" && std::filesystem::exists(std::filesystem::symlink_status(options.file))) {
    throw Fatal(fmt::format("{} exists already; name a new file, or - for standard output", options.file));
  }
  if (format_of(options) == shop::KeyFormat::xlsx)
    throw Fatal("keys are exported as text or CSV; name a .txt or .csv file");
  OpenShop open(config_file);
  const auto which = from_name<shop::ExportedKeys>(options.state).value_or(shop::ExportedKeys::unsold);
  const std::string file = open.storage.run(open.storage.store.read([&](store::Reader& reader) {
    return shop::export_keys(open.shop, reader, options.sku, which, format_of(options) == shop::KeyFormat::csv);
  }));
  if (options.file == "-") {
    fmt::print("{}", file);
  } else {
    write_file_durably(options.file, file);
  }
  return 0;
}

int withdraw_keys(const std::string& config_file, const KeysOptions& options) {
  OpenShop open(config_file);
  guard::Action action{.action = "keys withdraw " + options.batch_id};
  const shop::KeyBatch withdrawn = open.storage.run(open.storage.store.write([&](store::Batch& batch) {
    auto outcome = shop::withdraw_batch(batch, parse_id(options.batch_id).value_or(0));
    if (!outcome) return outcome;
    action.result = json::object_of(*outcome, shop::write_key_batch);
    guard::record_action(batch, action);
    return outcome;
  }));
  fmt::print("Withdrew {} keys of {}; {} had been sold.\n", withdrawn.size - withdrawn.sold, withdrawn.sku,
             withdrawn.sold);
  return 0;
}

}  // namespace orderonce::app
