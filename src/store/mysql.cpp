#include "store/mysql.hpp"

#include <errmsg.h>
#include <fmt/core.h>
#include <mysql.h>
#include <mysqld_error.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <thread>
#include <vector>

#include "core/ids.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "store/mariadb_bulk.hpp"

namespace orderonce::store {
namespace {

using Kind = DatabaseError::Kind;
using Tls = MysqlSettings::Tls;

constexpr Dialect kMysql{
    .family = Dialect::Family::mysql,
    // Below the size at which MariaDB turns a list into a subquery, which would lock in another order.
    .rows_per_read = 512,
    .rows_per_insert = 2000,
    // Each row is looked for in each CASE, so the cost grows with the square of this.
    .rows_per_update = 64,
    .insert_into = "INSERT INTO",
    .locking = " FOR UPDATE",
    .clock = "SELECT CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)",
};

constexpr std::uint16_t kDefaultPort = 3306;
constexpr unsigned kConnectSeconds = 2;
// A lock wait ends before the connection is given up for dead.
constexpr unsigned kLockWaitSeconds = 1;
constexpr unsigned kAnswerSeconds = 4;
// The server drops a writer that stays silent, so that a frozen node cannot keep its locks. A live one renews its
// leases every second.
constexpr unsigned kWriterSilenceSeconds = 6;
constexpr std::size_t kMaxHeldBackBytes = 1 << 20;
// Parsing fewer values than this costs the server less than the round trip that a bulk call adds.
constexpr std::size_t kFewestBulkCells = 200;
constexpr Millis kReturnPause = 2s;

Kind kind_of(unsigned code) {
  constexpr unsigned kMysqlIdleTimeout = 4031;
  constexpr unsigned kMysqlWouldWait = 3572;
  switch (code) {
    case ER_DUP_ENTRY:
    case ER_LOCK_DEADLOCK:

    case ER_CHECKREAD:
    case ER_QUERY_INTERRUPTED:
    case ER_TABLE_DEF_CHANGED: return Kind::conflict;
    case ER_LOCK_WAIT_TIMEOUT:
    case kMysqlWouldWait: return Kind::locked;
    case ER_ERROR_DURING_COMMIT:
    case ER_UNKNOWN_COM_ERROR:  // a Galera member that has left its cluster
    case ER_SERVER_SHUTDOWN:
    case ER_CONNECTION_KILLED:
    case ER_OPTION_PREVENTS_STATEMENT:  // a primary that has become a replica
    case ER_READ_ONLY_MODE:
    case kMysqlIdleTimeout: return Kind::disconnected;
    case ER_DISK_FULL:
    case ER_RECORD_FILE_FULL:
    case ER_GET_ERRNO: return Kind::unreachable;
    case ER_TABLE_EXISTS_ERROR:
    case ER_DUP_FIELDNAME:
    case ER_DUP_KEYNAME: return Kind::already_exists;
    default: return code >= CR_MIN_ERROR && code <= CR_MAX_ERROR ? Kind::disconnected : Kind::rejected;
  }
}

DatabaseError error_of(unsigned code, const char* text) {
  // The server's text for a duplicate or a syntax error quotes the row, which may be a buyer's.
  const bool may_quote = code == ER_DUP_ENTRY || code == ER_PARSE_ERROR;
  return {kind_of(code), fmt::format("MySQL error {} {}", code, may_quote ? "" : text)};
}

// Speaks the text protocol, where a whole batch's writes and its commit can share one round trip.
class MysqlConnection final : public Connection {
 public:
  // `current_host` is where the database's new connections go.
  MysqlConnection(const MysqlSettings& settings, std::size_t host, const std::atomic<std::size_t>& current_host,
                  Purpose purpose)
      : host_(host), current_host_(current_host), is_writer_(purpose == Purpose::writing) {
    open(settings, settings.url.hosts[host], purpose);
    is_galera_ = check_server(settings);
    // On Galera it has not been tried.
    uses_bulk_ = purpose == Purpose::writing && !is_galera_ && takes_bulk_rows(handle_.get());
    // The mode is set whole: escaping depends on it, and too long a value must be an error.
    std::string session = fmt::format(
        "SET autocommit = 0, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00', "
        "innodb_lock_wait_timeout = {}",
        kLockWaitSeconds);
    if (purpose == Purpose::writing) session += fmt::format(", wait_timeout = {}", kWriterSilenceSeconds);
    if (is_galera_) session += ", wsrep_sync_wait = 1";
    // Under REPEATABLE READ, writers that look for absent time-ordered keys deadlock on one gap.
    send(fmt::format("{}; SET SESSION TRANSACTION ISOLATION LEVEL {}", session,
                     purpose == Purpose::writing ? "READ COMMITTED" : "REPEATABLE READ"),
         {});
  }

  const Dialect& dialect() const override { return dialect_; }
  bool is_galera() const { return is_galera_; }
  bool is_left_behind() const override { return host_ != current_host_; }
  void wait_for_locks(bool waits) override { dialect_.locking = waits ? kMysql.locking : " FOR UPDATE NOWAIT"; }

  void query(std::string_view sql, Cells arguments, const OnRow& on_row) override {
    hold_back(sql, arguments);
    send(std::exchange(held_back_, {}), on_row);
  }

  void execute(std::string_view sql, Cells arguments) override {
    hold_back(sql, arguments);
    if (held_back_.size() > kMaxHeldBackBytes) send(std::exchange(held_back_, {}), {});
  }

  bool execute_in_bulk(std::string_view sql, std::size_t width, Cells cells) override {
    auto rows = uses_bulk_ && cells.size() >= kFewestBulkCells ? BulkRows::of(cells, width) : std::nullopt;
    MYSQL_STMT* statement = rows ? prepared(sql) : nullptr;
    if (statement == nullptr) return false;
    if (!held_back_.empty()) send(std::exchange(held_back_, {}), {});
    if (!rows->execute(statement)) throw error_of(mysql_stmt_errno(statement), mysql_stmt_error(statement));
    has_changed_rows_ |= mysql_stmt_affected_rows(statement) > 0;
    return true;
  }

  // With autocommit off, the first statement begins the transaction.
  void begin_write() override {}
  void begin_snapshot() override {}
  void commit() override {
    query("COMMIT", {}, {});
    if (!std::exchange(has_changed_rows_, false) && is_writer_) sync_earlier_commits();
  }
  void rollback() override {
    has_changed_rows_ = false;
    held_back_.clear();
    send("ROLLBACK", {});
  }

 private:
  using Statement = std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)>;

  // InnoDB shows a commit to others before it has synced it, and does not sync for one that changed nothing. So a
  // repeat could be answered from a row that a crash would take back. This change's sync covers all before it.
  void sync_earlier_commits() {
    query("INSERT INTO facts (name, value) VALUES (?, ''); DELETE FROM facts WHERE name = ?; COMMIT",
          Arguments{own_fact_, own_fact_}, {});
    has_changed_rows_ = false;
  }

  void open(const MysqlSettings& settings, const Endpoint& host, Purpose purpose) {
    MYSQL* handle = handle_.get();
    const unsigned no = 0;
    const unsigned protocol = MYSQL_PROTOCOL_TCP;
    const my_bool yes = 1;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(handle, MYSQL_OPT_LOCAL_INFILE, &no);
    mysql_options(handle, MYSQL_SET_CHARSET_NAME, "binary");
    mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &kConnectSeconds);
    if (purpose != Purpose::maintenance) {
      mysql_options(handle, MYSQL_OPT_READ_TIMEOUT, &kAnswerSeconds);
      mysql_options(handle, MYSQL_OPT_WRITE_TIMEOUT, &kAnswerSeconds);
    }
    Tls tls = settings.tls;
    if (tls == Tls::automatic) tls = host.is_loopback() && settings.tls_ca.empty() ? Tls::off : Tls::verify;
    const my_bool verifies = tls == Tls::verify ? 1 : 0;
    if (tls != Tls::off) mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
    mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
    if (verifies != 0 && !settings.tls_ca.empty()) mysql_options(handle, MYSQL_OPT_SSL_CA, settings.tls_ca.c_str());

    const ServerUrl& url = settings.url;
    if (mysql_real_connect(handle, host.host.c_str(), url.user.c_str(), url.password.c_str(), url.path.c_str(),
                           host.port, nullptr, CLIENT_MULTI_STATEMENTS) == nullptr) {
      const bool is_about_tls = mysql_errno(handle) == CR_SSL_CONNECTION_ERROR;
      throw DatabaseError(Kind::unreachable, fmt::format("{}{}", mysql_error(handle),
                                                         is_about_tls ? "; see mysql.tls and mysql.tls_ca" : ""));
    }
    // The library falls back to plain text unless it is verifying.
    if (tls != Tls::off && mysql_get_ssl_cipher(handle) == nullptr) {
      throw DatabaseError(Kind::unreachable, "the server offers no TLS; see mysql.tls");
    }
  }

  // Throws unless commits can be trusted to this server. True for a member of a Galera cluster.
  bool check_server(const MysqlSettings& settings) {
    std::map<std::string, std::string, std::less<>> facts;
    send(
        "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('innodb_flush_log_at_trx_commit', 'read_only', 'wsrep_on'); "
        "SHOW GLOBAL STATUS LIKE 'wsrep_ready'",
        [&](Cells cells) { facts.emplace(cells[0].bytes, cells[1].bytes); });
    const bool is_galera = facts["wsrep_on"] == "ON";
    if (facts["read_only"] != "OFF") throw DatabaseError(Kind::unreachable, "the server is read-only");
    if (is_galera && facts["wsrep_ready"] != "ON") throw DatabaseError(Kind::unreachable, "the member is not ready");
    if (const auto& flush = facts["innodb_flush_log_at_trx_commit"]; flush != "1" && !settings.accepts_lost_commits) {
      throw DatabaseError(Kind::unreachable,
                          fmt::format("innodb_flush_log_at_trx_commit is {}, so a power cut loses acknowledged orders; "
                                      "set it to 1, or accept that with mysql.accept_lost_commits",
                                      flush));
    }
    return is_galera;
  }

  // Our SQL has no ? but its placeholders, and every value passes through here.
  void hold_back(std::string_view sql, Cells arguments) {
    if (!held_back_.empty()) held_back_ += "\n;";
    for (const Cell& argument : arguments) {
      held_back_ += take_until(sql, '?');
      if (argument.kind == Cell::Kind::null) {
        held_back_ += "NULL";
      } else if (argument.kind == Cell::Kind::integer) {
        held_back_ += std::to_string(argument.number);
      } else {
        append_quoted(argument.bytes);
      }
    }
    held_back_ += sql;
  }

  void append_quoted(std::string_view bytes) {
    held_back_ += '\'';
    const std::size_t start = held_back_.size();
    held_back_.resize(start + (bytes.size() * 2) + 1);
    held_back_.resize(start + mysql_real_escape_string(handle_.get(), &held_back_[start], bytes.begin(), bytes.size()));
    held_back_ += '\'';
  }

  // The server stops at the first statement that fails, so a commit never follows a failed write.
  void send(const std::string& statements, const OnRow& on_row) {
    int status = mysql_real_query(handle_.get(), statements.data(), statements.size());
    for (; status == 0; status = mysql_next_result(handle_.get())) {
      has_changed_rows_ |= mysql_field_count(handle_.get()) == 0 && mysql_affected_rows(handle_.get()) > 0;
      read_rows(on_row);
      if (mysql_errno(handle_.get()) != 0 || mysql_more_results(handle_.get()) == 0) break;
    }
    const unsigned code = mysql_errno(handle_.get());
    if (code == 0 && status == 0) return;
    throw error_of(code, mysql_error(handle_.get()));
  }

  // Null if the server allows no more of them.
  MYSQL_STMT* prepared(std::string_view sql) {
    if (const auto kept = statements_.find(sql); kept != statements_.end()) return kept->second.get();
    Statement statement(mysql_stmt_init(handle_.get()), mysql_stmt_close);
    if (!statement) throw std::bad_alloc();
    if (mysql_stmt_prepare(statement.get(), sql.begin(), sql.size()) != 0) {
      const unsigned code = mysql_stmt_errno(statement.get());
      if (code != ER_MAX_PREPARED_STMT_COUNT_REACHED) throw error_of(code, mysql_stmt_error(statement.get()));
      statement.reset();
    }
    return statements_.emplace(sql, std::move(statement)).first->second.get();
  }

  void read_rows(const OnRow& on_row) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(handle_.get()),
                                                                          mysql_free_result);
    if (!result) return;
    const std::span fields(mysql_fetch_fields(result.get()), mysql_num_fields(result.get()));
    std::vector<Cell> cells(fields.size());
    while (MYSQL_ROW row = mysql_fetch_row(result.get())) {
      const unsigned long* sizes = mysql_fetch_lengths(result.get());
      for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = row[i] == nullptr ? Cell() : Cell(std::string_view(row[i], sizes[i]));
        if (row[i] != nullptr && IS_NUM(fields[i].type)) cells[i] = parse_integer(cells[i].bytes).value_or(0);
      }
      on_row(cells);
    }
  }

  // Closed after the connection, when that needs no word with the server.
  std::map<std::string, Statement, std::less<>> statements_;
  std::unique_ptr<MYSQL, decltype(&mysql_close)> handle_{mysql_init(nullptr), mysql_close};
  std::string held_back_;
  Dialect dialect_ = kMysql;
  std::size_t host_;
  const std::atomic<std::size_t>& current_host_;
  std::string own_fact_ = "sync " + format_id(new_id());
  bool is_writer_;
  bool has_changed_rows_ = false;
  bool is_galera_ = false;
  bool uses_bulk_ = false;
};

class MysqlDatabase final : public Database {
 public:
  explicit MysqlDatabase(MysqlSettings settings) : settings_(std::move(settings)) {
    if (settings_.url.hosts.size() > 1)
      returner_ = std::jthread([this](const std::stop_token& stop) { keep_returning(stop); });
  }

  const Dialect& dialect() const override { return kMysql; }

  // The host in use comes first: a former primary that comes back writable lacks what was written since.
  std::unique_ptr<Connection> connect(Purpose purpose) override {
    std::vector<std::size_t> hosts{current_host_};
    for (std::size_t host = 0; host < settings_.url.hosts.size(); ++host) {
      if (host != hosts.front()) hosts.push_back(host);
    }
    std::string failures;
    for (const std::size_t host : hosts) {
      try {
        auto connection = std::make_unique<MysqlConnection>(settings_, host, current_host_, purpose);
        if (host != hosts.front()) move_to(host);
        return connection;
      } catch (const DatabaseError& error) {
        failures +=
            fmt::format("{}{}: {}", failures.empty() ? "" : "; ", settings_.url.hosts[host].text(), error.what());
      }
    }
    throw DatabaseError(Kind::unreachable, "cannot use the database at " + failures);
  }

 private:
  void move_to(std::size_t host) {
    if (current_host_.exchange(host) != host)
      log::warning("database_moved", {{"host", settings_.url.hosts[host].text()}});
  }

  bool is_ready_galera_member(std::size_t host) const {
    try {
      return MysqlConnection(settings_, host, current_host_, Purpose::reading).is_galera();
    } catch (const DatabaseError&) {
      return false;
    }
  }

  // Every node goes back to the first Galera member that is ready, so that they agree on one to write to.
  void keep_returning(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any pause;
    while (!pause.wait_for(lock, stop, kReturnPause, [&] { return stop.stop_requested(); })) {
      for (std::size_t host = 0; host < current_host_; ++host) {
        if (is_ready_galera_member(host)) move_to(host);
      }
    }
  }

  MysqlSettings settings_;
  std::atomic<std::size_t> current_host_ = 0;
  std::jthread returner_;
};

}  // namespace

std::optional<MysqlSettings> MysqlSettings::read(Settings& settings) {
  const auto address = settings.optional_text("database");
  const auto password = settings.optional_text("mysql.password");
  MysqlSettings mysql{.tls = settings.choice("mysql.tls", Tls::automatic),
                      .tls_ca = settings.text("mysql.tls_ca", ""),
                      .accepts_lost_commits = settings.boolean("mysql.accept_lost_commits", false)};
  if (!address) return std::nullopt;
  const auto url = parse_server_url(*address, kDefaultPort);
  if (!url || url->scheme != "mysql" || url->user.empty() || url->path.empty()) {
    settings.reject("database", "must look like mysql://user:password@host:3306/name, with no options after it");
  }
  mysql.url = *url;
  if (password) mysql.url.password = *password;
  return mysql;
}

std::unique_ptr<Database> open_mysql(MysqlSettings settings) {
  [[maybe_unused]] static const int initialised = mysql_library_init(0, nullptr, nullptr);
  return std::make_unique<MysqlDatabase>(std::move(settings));
}

}  // namespace orderonce::store
