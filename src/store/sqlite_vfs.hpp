#pragma once

namespace orderonce::store {

// The name of a file system for SQLite that is the usual one, but for two things. It joins neighbouring writes to the
// write-ahead log, where SQLite's two system calls for each page cost as much as all its SQL. And it syncs a checkpoint
// in small parts. A connection that uses it must run each transaction on one thread.
const char* writing_vfs();

}  // namespace orderonce::store
