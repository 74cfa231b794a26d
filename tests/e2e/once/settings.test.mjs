import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import test from 'node:test';
import { API_KEY, failed, Node, orderonce, Shop } from '../support/index.mjs';

test('an unknown or invalid setting stops the start with a message that names it', async (t) => {
  const node = await Node.create(t, 'serve', {});
  for (const [settings, cause] of [
    [{ top: 'curency = "CNY"' }, /curency is not known/],
    [{ top: 'currency = "yuan"' }, /setting currency/],
    [{ top: 'currency = CNY' }, /orderonce\.toml, line 4/],
    [{ tables: '[order]\npay_within = "1m"' }, /order\.pay_within is not known/],
    [{ tables: '[orders]\npay_within = 15' }, /orders\.pay_within must be a duration/],
    [{ tables: '[orders]\npay_within = "0s"' }, /orders\.pay_within/],
    [{ tables: '[orders]\ntoken_ttl = "10 minutes"' }, /orders\.token_ttl/],
    [{ tables: '[limits]\nbuyer_rate = -1' }, /limits\.buyer_rate/],
    [{ tables: '[limits]\ntrusted_proxies = ["nginx"]' }, /limits\.trusted_proxies/],
    [{ tables: '[checkout]\nguests = "no"' }, /checkout\.guests/],
    [{ tables: '[payments.signed]\nsecret = ""' }, /payments\.signed\.secret/],
    [{ tables: '[payments.signed]' }, /payments\.signed\.secret/],
    [{ secrets: { api_key: 'short-and-secret' } }, /secrets\.api_key .*32/],
    [{ secrets: { admin_key: API_KEY } }, /secrets\.admin_key/],
    [{ database: 'postgres://me:short-and-secret@127.0.0.1/shop' }, /setting database/],
    [{ env: { ORDERONCE_LISTEN: '8080' } }, /ORDERONCE_LISTEN/],
    [{ env: { ORDERONCE_ORDERS_PAY_WITHN: '1m' } }, /ORDERONCE_ORDERS_PAY_WITHN/],
  ]) {
    node.configure({ top: '', tables: '', secrets: {}, env: {}, database: null, ...settings });
    const result = await node.run(['serve']);
    failed(result, cause);
    assert.doesNotMatch(result.output, /short-and-secret/);
  }
  failed(await orderonce(['serve', '--config', 'absent.toml'], { cwd: node.folder }), /cannot read absent\.toml/);
});

test('the environment beats the file, also one that Notepad saved', async (t) => {
  const env = { ORDERONCE_ORDERS_PAY_WITHIN: '2d', ORDERONCE_CURRENCY: 'USD' };
  const shop = await Shop.open(t, '[orders] # 订单\npay_within = "1m"\ntoken_ttl = "1h"', { env, start: false });
  const { config } = shop.nodes[0];
  writeFileSync(config, `\ufeff${readFileSync(config, 'utf8').replaceAll('\n', '\r\n')}`);
  await shop.start();
  await shop.product('a');
  const order = await shop.order('ann', 'a');
  assert.deepEqual([order.currency, Date.parse(order.pay_by) - Date.parse(order.created_at)], ['USD', 48 * 3600_000]);
  assert.equal((await shop.call('ann', 'POST', '/tokens')).json.expires_in, 3600);
});

test('--help lists the commands, --version names the release, and misuse exits with 2', async () => {
  const help = await orderonce(['--help']);
  assert.equal(help.status, 0);
  for (const command of ['demo', 'serve', 'gateway', 'audit', 'keys'])
    assert.match(help.stdout, new RegExp(`^ +${command} `, 'm'));
  assert.match((await orderonce(['keys', 'import', '--help'])).stdout, /--dry-run/);
  assert.match((await orderonce(['--version'])).stdout, /^orderonce \d+\.\d+\.\d+\n$/);
  for (const args of [[], ['sevre'], ['serve', '--port', '1'], ['keys', 'import']])
    assert.equal((await orderonce(args)).status, 2, args.join(' '));
});
