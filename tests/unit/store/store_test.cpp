// One suite for both databases.
#include "store/store.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <future>
#include <random>

#include "core/ids.hpp"
#include "http/stream.hpp"
#include "store/mysql.hpp"
#include "store/schema.hpp"
#include "store/sqlite.hpp"
#include "support/servers.hpp"

namespace orderonce::store {
namespace {

using testing::ElementsAre;

struct Account {
  static constexpr TableSpec kTable{"accounts"};

  std::string name;
  std::int64_t balance = 0;
  Blob note;
  std::optional<Instant> closed_at;

  bool is_hot() const { return balance % 3 != 0; }
  Key key() const { return name; }
  void columns(Columns& column) {
    column.fixed("name", name).changing("balance", balance).changing("note", note).changing("closed_at", closed_at);
  }
};

struct Receipt {
  static constexpr TableSpec kTable{"receipts"};

  Id id = 0;

  Key key() const { return id; }
  void columns(Columns& column) { column.fixed("id", id); }
};

const Schema kBank{"bank",
                   {{"CREATE TABLE accounts (name {key} PRIMARY KEY, balance {int} NOT NULL CHECK (balance >= 0), "
                     "note {blob} NOT NULL, closed_at {int}) {keyed_table}",
                     "CREATE TABLE receipts (id {int} PRIMARY KEY) {table}"}}};

using Decide = std::function<Result<void>(Batch&)>;

Decide deposit(std::string name, std::int64_t amount) {
  return [name = std::move(name), amount](Batch& batch) -> Result<void> {
    const auto* account = batch.find<Account>(name);
    (account != nullptr ? batch.edit(*account) : batch.insert(Account{.name = name})).balance += amount;
    return {};
  };
}

class StoreTest : public testing::TestWithParam<Dialect::Family> {
 protected:
  void SetUp() override {
    if (GetParam() == Dialect::Family::sqlite) {
      std::filesystem::create_directory(folder_);
      database_ = open_sqlite(folder_ / "test.db");
    } else {
      MysqlSettings settings{.url = test_server("TEST_MYSQL_URL")};
      run_sql(*open_mysql(settings), "CREATE DATABASE " + name_);
      settings.url.path = name_;
      database_ = open_mysql(settings);
    }
    migrate(*database_->connect(Purpose::maintenance), {kBank});
    store_.emplace(*database_);
  }

  void TearDown() override {
    store_.reset();
    if (database_ && GetParam() == Dialect::Family::mysql) run_sql(*database_, "DROP DATABASE " + name_);
    std::filesystem::remove_all(folder_);
  }

  static void run_sql(Database& database, const std::string& sql) {
    database.connect(Purpose::maintenance)->query(sql, {}, {});
  }

  // Queues the commands while the writer is held up, so that they share a batch. Gives each one's outcome.
  std::vector<std::string> in_one_batch(Store& store, const std::vector<Decide>& commands) {
    std::vector<std::string> outcomes(commands.size());
    std::promise<void> is_held;
    std::promise<void> may_go_on;
    const auto hold = [&]() -> Task<> {
      static_cast<void>(co_await store.write([&](Batch& /*batch*/) -> Result<void> {
        is_held.set_value();
        may_go_on.get_future().wait();
        return {};
      }));
    };
    const auto submit = [&](std::size_t i) -> Task<> {
      const auto outcome = co_await store.write(commands[i], Priority::request);
      outcomes[i] = outcome ? "ok" : facts_of(outcome.error().code).name;
    };
    TaskGroup running;
    running.start_on(loops_.at(0), hold());
    is_held.get_future().wait();
    for (std::size_t i = 0; i < commands.size(); ++i) running.start_on(loops_.at(0), submit(i));
    loops_.at(0).post([&] { may_go_on.set_value(); });
    running.join();
    return outcomes;
  }

  std::vector<Account> accounts() {
    const auto read = [](Reader& reader) -> Result<std::vector<Account>> {
      return reader.select<Account>("1 = 1 ORDER BY name");
    };
    return run_blocking(loops_.at(0), store_->read(read)).value();
  }

  std::map<std::string, std::int64_t> balances() {
    std::map<std::string, std::int64_t> all;
    for (const Account& account : accounts()) all[account.name] = account.balance;
    return all;
  }

  // NOLINTBEGIN(readability-identifier-naming)
  std::string name_ = "unit_" + format_id(new_id());
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / name_;
  http::EventLoops loops_{1};
  std::unique_ptr<Database> database_;
  std::optional<Store> store_;
  // NOLINTEND(readability-identifier-naming)
};

TEST_P(StoreTest, KeysAreComparedAsBytesAndAnyBytesComeBack) {
  std::string every_byte;
  for (int byte = 0; byte < 256; ++byte) every_byte += static_cast<char>(byte);
  const std::vector<std::string> names{"", "?'; --\\", "A", "a", "a ", "á", "😀"};
  std::vector<Decide> commands;
  commands.reserve(names.size() + 1);
  for (const std::string& name : names) commands.push_back(deposit(name, 1));
  in_one_batch(*store_, commands);
  commands.emplace_back([&](Batch& batch) -> Result<void> {
    for (const std::string& name : names) batch.edit(batch.get<Account>(name)).note = {every_byte + name};
    return {};
  });
  in_one_batch(*store_, commands);

  const auto stored = accounts();
  ASSERT_EQ(stored.size(), names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    EXPECT_EQ(std::tie(stored[i].name, stored[i].balance, stored[i].note.bytes),
              std::tuple(names[i], 2, every_byte + names[i]));
  }
}

TEST_P(StoreTest, ManyRowsAtOnceKeepTheirBytesAndNullsAndATakenKeyIsAConflict) {
  std::vector<Account> made;
  made.reserve(256);
  for (int i = 0; i < 256; ++i) {
    made.push_back({fmt::format("{:03}", i),
                    std::int64_t{i} << 54,
                    {std::string(i % 3, static_cast<char>(i))},
                    i % 2 == 0 ? std::nullopt : std::optional(Instant(Millis(-i)))});
  }
  const auto connection = database_->connect(Purpose::writing);
  const auto insert_all = [&] {
    connection->begin_write();
    Batch batch(*connection, now());
    for (const Account& account : made) batch.insert(account);
    batch.commit();
  };
  insert_all();
  EXPECT_THAT(insert_all,
              testing::Throws<DatabaseError>(testing::Field(&DatabaseError::kind, DatabaseError::Kind::conflict)));
  connection->rollback();
  const auto fields = [](const Account& row) { return std::tie(row.name, row.balance, row.note.bytes, row.closed_at); };
  EXPECT_TRUE(std::ranges::equal(accounts(), made, {}, fields, fields));
}

TEST_P(StoreTest, ACommandThatThrowsOrIsRejectedFailsAlone) {
  const Decide throwing = [](Batch& batch) -> Result<void> {
    batch.insert(Account{.name = "half done"});
    throw std::runtime_error("a bug");
  };
  EXPECT_THAT(in_one_batch(*store_, {deposit("a", 1), throwing, deposit("a", 2), deposit("b", -1), deposit("c", 4)}),
              ElementsAre("ok", "internal", "ok", "internal", "ok"));
  EXPECT_EQ(balances(), (std::map<std::string, std::int64_t>{{"a", 3}, {"c", 4}}));
}

TEST_P(StoreTest, AHotRowIsReadAgainAfterAnotherWriterOrAFailure) {
  const Decide throwing = [](Batch& batch) -> Result<void> {
    batch.edit(batch.get<Account>("a")).balance = 1000;
    throw std::runtime_error("a bug");
  };
  const Decide erasing = [](Batch& batch) -> Result<void> {
    batch.erase(batch.get<Account>("b"));
    return {};
  };
  in_one_batch(*store_, {deposit("a", 1), deposit("b", 1)});
  in_one_batch(*store_, {erasing, deposit("a", 2)});
  Store other(*database_);
  in_one_batch(other, {deposit("a", 4), deposit("b", 4)});
  in_one_batch(*store_, {deposit("a", 8), deposit("b", 8)});
  in_one_batch(*store_, {throwing});
  in_one_batch(*store_, {deposit("a", 16)});
  EXPECT_EQ(balances(), (std::map<std::string, std::int64_t>{{"a", 31}, {"b", 12}}));
}

TEST_P(StoreTest, ARowThatStaysLockedFailsOnlyThoseWhoNeedIt) {
  in_one_batch(*store_, {deposit("a", 1), deposit("b", 1)});
  const auto person = database_->connect(Purpose::maintenance);
  // SQLite has one lock for all rows, so there nobody keeps one.
  const bool is_locked = person->dialect().is_shared();
  if (is_locked) person->query("SELECT 1 FROM accounts WHERE name = 'b' FOR UPDATE", {}, [](Cells /*cells*/) {});
  EXPECT_THAT(in_one_batch(*store_, {deposit("a", 1), deposit("b", 1), deposit("c", 1)}),
              ElementsAre("ok", is_locked ? "unavailable" : "ok", "ok"));
}

TEST_P(StoreTest, ARowMayChangeThroughItsReferenceAfterASelect) {
  in_one_batch(*store_, {[](Batch& batch) -> Result<void> {
    Account& account = batch.insert(Account{.name = "a", .balance = 1});
    EXPECT_THAT(batch.select<Account>("balance = 1"), ElementsAre(&account));
    account.balance = 2;
    return {};
  }});
  EXPECT_EQ(balances().at("a"), 2);
}

TEST_P(StoreTest, AnIdThatAnotherNodeDrewIsDrawnAgainAlsoIfItsRowIsLoaded) {
  Id drawn = 0;
  const Decide issue = [&](Batch& batch) -> Result<void> {
    batch.find<Receipt>(Id{1});
    batch.insert(Receipt{++drawn});
    return {};
  };
  in_one_batch(*store_, {issue});
  drawn = 0;
  EXPECT_THAT(in_one_batch(*store_, {issue}), ElementsAre("ok"));
  EXPECT_EQ(drawn, 2);
}

TEST_P(StoreTest, AFullQueueShedsLoad) {
  Store small(*database_, 2);
  EXPECT_THAT(in_one_batch(small, {deposit("a", 1), deposit("a", 1), deposit("a", 1)}),
              ElementsAre("ok", "ok", "unavailable"));
  EXPECT_EQ(balances().at("a"), 2);
}

TEST_P(StoreTest, RandomBatchesLeaveWhatAMapWould) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): seeded, to be repeatable
  std::map<std::string, std::int64_t> model;
  for (int round = 0; round < 15; ++round) {
    std::vector<Decide> commands;
    for (int i = 0; i < 200; ++i) {
      const std::string name = std::to_string(random() % 150);
      const auto choice = static_cast<std::int64_t>(random() % 100);
      if (choice < 20) {
        model.erase(name);
        commands.emplace_back([name](Batch& batch) -> Result<void> {
          if (const auto* account = batch.find<Account>(name)) batch.erase(*account);
          return {};
        });
      } else if (choice < 22) {
        commands.emplace_back([size = model.size()](Batch& batch) -> Result<void> {
          EXPECT_EQ(batch.select<Account>("1 = 1").size(), size);
          return {};
        });
      } else {
        model[name] += choice;
        commands.push_back(deposit(name, choice));
      }
    }
    in_one_batch(*store_, commands);
    ASSERT_EQ(balances(), model) << "round " << round;
  }
}

TEST_P(StoreTest, TwoWritersLoseNoUpdateAndMakeEachRowOnce) {
  Store other(*database_);
  const auto work = [](Store& store, bool is_backwards) -> Task<> {
    for (int i = 0; i < 40; ++i) {
      // In opposite orders, so that they also deadlock.
      const std::string row = std::to_string(i / 4);
      const auto done = co_await store.write([&](Batch& batch) {
        EXPECT_TRUE(deposit((is_backwards ? "a" : "b") + row, 1)(batch));
        return deposit((is_backwards ? "b" : "a") + row, 1)(batch);
      });
      // As a caller would, after `unavailable`. No commit goes unanswered here, so nothing is counted twice.
      if (!done && done.error().code == Code::unavailable) --i;
    }
  };
  TaskGroup running;
  running.start_on(loops_.at(0), work(*store_, false));
  running.start_on(loops_.at(0), work(other, true));
  running.join();
  EXPECT_THAT(balances(), testing::AllOf(testing::SizeIs(20), testing::Each(testing::Pair(testing::_, 8))));
}

TEST_P(StoreTest, LargeBatchesSurviveSpillsRollbacksAndCheckpoints) {
  const auto fill = [](std::int64_t balance) -> Decide {
    return [balance](Batch& batch) -> Result<void> {
      for (int i = 0; i < 70; ++i)
        batch.insert(Account{std::to_string(i), i == 69 ? balance : 0, {std::string(1 << 20, static_cast<char>(i))}});
      batch.select<Account>("name = 'none'");
      if (balance == 0) throw std::runtime_error("rolled back after it was written");
      return {};
    };
  };
  EXPECT_THAT(in_one_batch(*store_, {fill(0)}), ElementsAre("internal"));
  EXPECT_THAT(in_one_batch(*store_, {fill(1)}), ElementsAre("ok"));
  in_one_batch(*store_, {deposit("69", 1)});
  const auto stored = accounts();
  ASSERT_EQ(stored.size(), 70U);
  for (const Account& account : stored) {
    EXPECT_TRUE(account.note.bytes == std::string(1 << 20, static_cast<char>(std::stoi(account.name)))) << account.name;
  }
  EXPECT_EQ(balances().at("69"), 2);
}

TEST_P(StoreTest, AMigrationKeepsTheRowsAndAnOlderReleaseIsRefused) {
  in_one_batch(*store_, {deposit("a", 5)});
  Schema newer = kBank;
  newer.migrations.push_back(
      {"CREATE INDEX accounts_by_closing ON accounts (closed_at) {partial} closed_at IS NOT NULL"});
  const auto connection = database_->connect(Purpose::maintenance);
  EXPECT_THROW(require_current(*connection, {newer}), Fatal);
  migrate(*connection, {newer});
  require_current(*connection, {newer});
  EXPECT_EQ(balances().at("a"), 5);
  EXPECT_THROW(migrate(*connection, {kBank}), Fatal);
}

INSTANTIATE_TEST_SUITE_P(Databases, StoreTest, testing::Values(Dialect::Family::sqlite, Dialect::Family::mysql),
                         [](const auto& test) { return test.param == Dialect::Family::sqlite ? "Sqlite" : "Mysql"; });

}  // namespace
}  // namespace orderonce::store
