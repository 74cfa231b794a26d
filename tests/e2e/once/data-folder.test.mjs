import assert from 'node:assert/strict';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import {
  basket,
  checkOut,
  demoArguments,
  failed,
  orderonce,
  Shop,
  startDemo,
  storedSecret,
  succeeded,
  temporaryFolder,
} from '../support/index.mjs';

test('the first run makes its secrets, for its owner alone, and later runs keep them', async (t) => {
  const shop = await Shop.open(t, '', { secrets: { api_key: null, admin_key: null, master_key: null } });
  const { dataDir } = shop.nodes[0];
  const secrets = ['API_KEY', 'ADMIN_KEY', 'MASTER_KEY'].map((name) => storedSecret(dataDir, name));
  assert.equal(new Set(secrets).size, 3);
  for (const file of readdirSync(dataDir)) assert.equal(statSync(join(dataDir, file)).mode & 0o777, 0o600, file);
  assert.ok(secrets.every((secret) => !shop.output.includes(secret)));
  await shop.crashAndRestart();
  succeeded(await shop.as({ authorization: `Bearer ${secrets[0]}` })('GET', '/orders'));
  succeeded(await shop.admin('GET', '/products', undefined, { authorization: `Bearer ${secrets[1]}` }));

  await shop.stop();
  rmSync(join(dataDir, 'secrets.env'));
  failed(await shop.run(['serve']), /secrets\.master_key is missing/);
});

test('a second server is kept out of the folder, and off a port that is taken', async (t) => {
  const shop = await Shop.open(t);
  const anyPorts = { ORDERONCE_LISTEN: '127.0.0.1:0', ORDERONCE_ADMIN_LISTEN: '127.0.0.1:0' };
  failed(await shop.run(['serve'], { env: anyPorts }), /another server is using/);
  failed(await shop.run(['serve'], { env: { ORDERONCE_DATA_DIR: temporaryFolder(t) } }), new RegExp(`${shop.port}`));
  await shop.product('a');
});

test('audit makes no database where there is none', async (t) => {
  const folder = temporaryFolder(t);
  failed(await orderonce(['audit'], { cwd: folder }), /there is no database/);
  assert.deepEqual(readdirSync(folder), []);
});

test('the demo sells one card key for an order that is paid twice, and keeps it across a restart', async (t) => {
  const folder = temporaryFolder(t);
  const first = await startDemo(t, folder);
  const { order_no } = succeeded(await checkOut(first.ann, basket('gift-card', 1, { coupon: 'WELCOME' })), 201);
  const pay = async () => succeeded(await first.ann('POST', `/demo/cashier/${order_no}`)).result;
  assert.deepEqual([await pay(), await pay()], ['applied', 'duplicate']);
  assert.equal((await first.child.stop('SIGINT')).status, 0);

  const order = succeeded(await (await startDemo(t, folder)).ann('GET', `/orders/${order_no}`));
  assert.deepEqual([order.status, order.amount, order.keys.length], ['completed', 1791, 1]);
});

test('the practice cashier never meets a real shop', async (t) => {
  const shop = await Shop.open(t);
  await shop.product('a');
  assert.equal(
    (await shop.call('ann', 'POST', `/demo/cashier/${(await shop.order('ann', 'a')).order_no}`)).status,
    404,
  );
  await shop.stop();
  failed(await orderonce(demoArguments(shop.nodes[0].dataDir)), /real shop/);
});
