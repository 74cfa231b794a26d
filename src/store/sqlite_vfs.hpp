#pragma once

namespace orderonce::store {

// The name of a file system for SQLite that is the usual one, except that it joins neighbouring writes to the
// write-ahead log. SQLite makes two system calls for each page, which cost as much as all its SQL.
// A connection that uses it must run each transaction on one thread.
const char* joining_vfs();

}  // namespace orderonce::store
