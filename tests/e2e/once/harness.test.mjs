// Fault tests prove nothing if their faults do not happen, so the tools that cause them are tested too.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import mysql from 'mysql2/promise';
import { Child, eventually, MariaDb, Redis, TcpProxy } from '../support/index.mjs';

test('a private MariaDB takes options, and keeps its commits through kill -9', async (t) => {
  const server = await MariaDb.open(t, ['--max-connections=42']);
  const database = await server.database();
  await database.sql("CREATE TABLE notes AS SELECT CAST('kept' AS BINARY) AS note");
  await server.kill();
  await assert.rejects(server.sql('SELECT 1'));
  await server.start();
  assert.deepEqual(await database.sql('SELECT note, @@max_connections AS most FROM notes'), [
    { note: 'kept', most: 42 },
  ]);
});

test('a private Redis answers only after it thaws, and comes back empty from a crash', async (t) => {
  const redis = await Redis.open(t);
  redis.freeze();
  await eventually('it stops', () => /State:\s+T/.test(readFileSync(`/proc/${redis.process.pid}/status`, 'utf8')));
  const answer = redis.command('SET', 'key', 'value');
  redis.thaw();
  assert.equal(await answer, 'OK');
  await redis.crashAndRestart();
  assert.equal(await redis.command('DBSIZE'), '0');
});

test('the proxy loses a commit, or only its answer', async (t) => {
  const server = await MariaDb.open(t);
  const database = await server.database();
  await database.sql('CREATE TABLE notes (id INT PRIMARY KEY)');
  const proxy = await TcpProxy.open(t, server.port);
  const insert = async (id) => {
    const connection = await mysql.createConnection(proxy.via(database.url));
    for (const statement of ['COMMIT', 'BEGIN', `INSERT INTO notes VALUES (${id})`, 'COMMIT'])
      await connection.query(statement);
    await connection.end();
  };
  proxy.cutBefore(['INSERT', 'COMMIT']);
  await assert.rejects(insert(1));
  proxy.cutAfter(['INSERT', 'COMMIT']);
  await assert.rejects(insert(2));
  await insert(3);
  assert.deepEqual([proxy.cuts, await database.sql('SELECT id FROM notes ORDER BY id')], [2, [{ id: 2 }, { id: 3 }]]);
});

test('a sanitizer report or a crash counts as a failure', async () => {
  for (const script of [
    'echo "==1==ERROR: AddressSanitizer: heap-use-after-free" >&2',
    'echo "money.cpp:1:2: runtime error: signed integer overflow" >&2',
    'ulimit -c 0; kill -ABRT $$',
  ]) {
    const child = new Child('bash', ['-c', script]);
    await child.exited;
    assert.throws(() => child.assertSound(), /sanitizer report|crashed/);
  }
});
