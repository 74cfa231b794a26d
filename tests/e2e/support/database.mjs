// Direct access to what orderonce stored. Rows are plain objects, with the same types on both databases. Binary
// columns are read as text, so select HEX(column) for those that are not.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import mysql from 'mysql2/promise';
import { Child } from './process.mjs';

export async function sqliteQuery(file, statement) {
  const args = ['-init', '/dev/null', '-batch', '-bail', '-json', '-cmd', '.timeout 10000', `file:${file}?mode=rw`];
  const { status, stdout, stderr } = await new Child('sqlite3', args, { input: statement }).exited;
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout || '[]');
}

/** Splits `mysql://user[:password]@host:port[,host:port]`, which `URL` cannot parse. */
export function parseMysqlUrl(url) {
  const [, user, password = '', hosts] = url.match(/^mysql:\/\/([^:@]+)(?::([^@]*))?@([^/]+)$/) ?? [];
  assert.ok(hosts, `not the URL of a MySQL server, with no database name: ${url}`);
  return hosts.split(',').map((address) => {
    const [host, port = 3306] = address.split(':');
    return { host, port: Number(port), user: decodeURIComponent(user), password: decodeURIComponent(password) };
  });
}

async function connectToAny(hosts, database) {
  let failure;
  for (const host of hosts) {
    try {
      return await mysql.createConnection({ ...host, database, decimalNumbers: true, dateStrings: true });
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

const withText = (row) =>
  Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name, Buffer.isBuffer(value) ? value.toString() : value]),
  );

/** Each statement has its own connection, so that a server's restart needs no handling. */
export async function mysqlQuery(serverUrl, statement, database) {
  const hosts = parseMysqlUrl(serverUrl);
  const connection = await connectToAny(hosts, database);
  try {
    // Several hosts are a Galera cluster, where a member may lag behind the writer.
    if (hosts.length > 1) await connection.query('SET SESSION wsrep_sync_wait = 1');
    const [rows] = await connection.query(statement);
    return Array.isArray(rows) ? rows.map(withText) : [];
  } finally {
    await connection.end();
  }
}

/** An empty database on that server. */
export async function createDatabase(serverUrl) {
  const name = `test_${randomBytes(8).toString('hex')}`;
  await mysqlQuery(serverUrl, `CREATE DATABASE ${name}`);
  return {
    name,
    url: `${serverUrl}/${name}`,
    sql: (statement) => mysqlQuery(serverUrl, statement, name),
    drop: () => mysqlQuery(serverUrl, `DROP DATABASE ${name}`),
  };
}
