import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import test from 'node:test';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { openGuarded } from '../support/backend.mjs';
import { ran } from '../support/backups.mjs';
import { PayingShop } from '../support/channels/index.mjs';
import { webhook } from '../support/events.mjs';
import { Child, eventually, Redis, refused, Shop, send, succeeded } from '../support/index.mjs';

const RULES = fileURLToPath(new URL('../../../packaging/alerts.yml', import.meta.url));
const RULE_TESTS = RULES.replace(/yml$/, 'test.yml');
const { rules } = parse(readFileSync(RULES, 'utf8')).groups[0];
const { tests } = parse(readFileSync(RULE_TESTS, 'utf8'));

const promtool = async (args, input) => ran(await new Child('promtool', args, { input }).exited);

test('the rules are valid, and each fires when it should', async () => {
  await promtool(['check', 'rules', '--lint-fatal', RULES]);
  await promtool(['test', 'rules', RULE_TESTS]);
  const fired = tests.flatMap((one) => one.alert_rule_test).filter((step) => step.exp_alerts);
  assert.deepEqual(
    fired.map((step) => step.alertname),
    rules.map((rule) => rule.alert),
  );
});

test('every metric that the rules name is exported before it first rises, with the labels that they use', async (t) => {
  const servers = [
    await Shop.open(t, (await webhook(t)).settings('name = "erp"'), { redis: (await Redis.open(t)).url }),
    await PayingShop.open(t),
    (await openGuarded(t))[0],
  ];
  const scrape = () =>
    Promise.all(servers.map(async ({ adminPort }) => (await send(adminPort, 'GET', '/metrics')).text));
  // The rules' tests give whole series, so those hold the labels to what is exported too.
  const named = [
    ...rules.flatMap((rule) => rule.expr.match(/orderonce_\w+/g) ?? []),
    ...tests.flatMap((one) => one.input_series.map(({ series }) => series)).filter((name) => !name.startsWith('up{')),
  ];
  for (const series of named) {
    const [name, ...labels] = series.split(/[{,}]/).filter((part) => !/^(instance=|job=|$)/.test(part));
    const isIt = (line) => line.split(/[{ ]/)[0] === name && labels.every((label) => line.includes(label));
    await eventually(`${series} is exported`, async () => (await scrape()).join('').split('\n').some(isIt));
  }
  for (const page of await scrape()) await promtool(['check', 'metrics'], page);
});

test('open cases and failed requests show in their metrics', async (t) => {
  const shop = await Shop.open(t);
  const casesReach = (n) => eventually(`${n} open`, async () => (await shop.metric('orderonce_cases_open')) === n);
  assert.equal(await shop.pay({ order_no: 'unknown', amount: 1 }), 'mismatch');
  await casesReach(1);
  const [{ id }] = await shop.list('/cases');
  succeeded(await shop.admin('POST', `/cases/${id}/resolve`, { action: 'dismiss', note: 'a test' }));
  await casesReach(0);

  const [gateway, , backend] = await openGuarded(t);
  backend.close();
  refused(await gateway.post('k'), 502, 'upstream_unavailable');
  refused(await gateway.admin('GET', '/nothing'), 404, 'not_found');
  const failures = (labels) => gateway.metric('orderonce_failures_total', labels);
  assert.deepEqual([await failures({ code: 'upstream_unavailable' }), await failures()], [1, 1]);
});
