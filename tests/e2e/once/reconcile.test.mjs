import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { gzipSync } from 'node:zlib';
import { alipayBill, gbk, gbkZip, wechatBill } from '../support/bills.mjs';
import { Shop, succeeded, uuid } from '../support/index.mjs';

const DIGITS = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
let serial = 0;
const idAt = (time) =>
  BigInt(Date.parse(`${time.replace(' ', 'T')}+08:00`) - Date.UTC(2025, 0)) * 2048_000n + BigInt(++serial);
const numberOf = (id) =>
  `${[...id.toString(32).padStart(13, '0')].map((d) => DIGITS[Number.parseInt(d, 32)]).join('')}0123456789`;
const fen = (yuan) => Number(yuan.replace('.', ''));

/** A shop with a past: what it records now is moved to a channel and a time. Each step gives the bill's row. */
async function shopWithPast(t, profile = 'sqlite') {
  const shop = await Shop.open(t, '', { profile });
  const moves = [];
  async function pay(channel, yuan, time, { ordered = time, recorded = time } = {}) {
    await shop.product(`p${yuan}`, { price: fen(yuan) });
    const order = await shop.order(uuid(), `p${yuan}`);
    const transaction = `42000000002026030500000${10000 + ++serial}`;
    await shop.pay(order, { transaction_id: transaction });
    moves.push(`UPDATE payments SET channel = '${channel}', payment_key = '${transaction}\t${channel}',
      id = ${idAt(recorded)}, order_id = ${idAt(ordered)} WHERE transaction_id = '${transaction}'`);
    return { time, transaction, order: `${order.order_no}01`, yuan };
  }
  async function refund(channel, paid, yuan, time, status = 'succeeded') {
    const { refund_no } = succeeded(await shop.refund({ order_no: paid.order.slice(0, 23) }, fen(yuan)), 201);
    const id = idAt(time);
    moves.push(`UPDATE refunds SET channel = '${channel}', status = '${status}', id = ${id},
      refund_no = '${numberOf(id)}' WHERE refund_no = '${refund_no}'`);
    return { ...paid, time, yuan, refund: numberOf(id) };
  }
  async function reconcile(channel, bills, ...options) {
    await shop.stop();
    for (const move of moves.splice(0)) await shop.sql(move);
    for (const [i, bill] of bills.entries()) writeFileSync(join(shop.nodes[0].folder, `bill${i}`), bill);
    const result = await shop.run(['reconcile', channel, ...bills.map((_, i) => `bill${i}`), ...options]);
    const found = [...result.stdout.matchAll(/^(\w+_\w+) +(?:payment|refund) (\w+)/gm)].map(([, kind, number]) => [
      kind,
      number,
    ]);
    return { ...result, found };
  }
  return { shop, pay, refund, reconcile };
}

const NOON = '2026-03-05 12:00:00';
const SUMMARY = '#支付宝业务汇总查询\r\n门店编号,门店名称,交易订单总笔数\r\n合计,,4\r\n';
const alipayZip = (rows) => gbkZip({ '2088_业务明细(汇总).csv': SUMMARY, '2088_业务明细.csv': alipayBill(rows) });

test('a bill that agrees does so in every form, to the fen, and one that cannot be read says why', async (t) => {
  const { pay, refund, reconcile } = await shopWithPast(t);
  const rows = { wechat: [], alipay: [] };
  for (const [channel, list] of Object.entries(rows)) {
    for (const [yuan, name] of Object.entries({ 0.03: 'a,b,c', 0.29: '27" 屏', '8.80': '"卡", 月', '19.90': '#1' })) {
      list.push({ ...(await pay(channel, yuan, NOON)), name });
    }
    list.push(await refund(channel, list[3], '8.80', NOON));
  }
  const [wechat, alipay] = [wechatBill(rows.wechat), alipayBill(rows.alipay)];
  const plain = wechatBill(rows.wechat.map((row) => ({ ...row, name: '卡' })));
  const resaved = plain
    .slice(1)
    .replaceAll('`', '')
    .replaceAll('2026-03-05 12:00:00', '2026/3/5 12:00')
    .replaceAll('.80', '.8');

  for (const [channel, bills, ...options] of [
    ['wechat', [wechat]],
    ['wechat', [gzipSync(wechat)], '--date', '2026-03-05'],
    ['wechat', [wechatBill(rows.wechat.slice(0, 4), 'SUCCESS'), wechatBill(rows.wechat.slice(4), 'REFUND')]],
    ['wechat', [gbk(`三月账单\n\n${resaved.replaceAll(',', ';')};;;\n`)], '--charset', 'GBK'],
    ['alipay', [alipayZip(rows.alipay)]],
    ['alipay', [gbk(alipay)]],
    ['alipay', [`\ufeff${alipay.replace('a,b,c', '"a,b,c"')}`]],
  ]) {
    const { status, output } = await reconcile(channel, bills, ...options);
    assert.match(output, /bill of 2026-03-05 .*\nAgreeing: 4 payments, 1 refunds. Differences: 0.\n$/);
    assert.equal(status, 0);
  }
  assert.equal((await reconcile('wechat', [wechatBill(rows.wechat.slice(0, 4), 'SUCCESS')])).status, 0);
  assert.equal((await reconcile('wechat', [wechatBill([])], '--date', '2026-03-05')).found.length, 5);

  for (const [channel, bill, cause, ...options] of [
    ['wechat', '', /the file is empty/],
    ['wechat', gzipSync(wechat).subarray(0, -40), /archive is damaged/],
    ['alipay', alipayZip(rows.alipay).subarray(0, 400), /archive is damaged/],
    ['alipay', wechat, /no header has the column 支付宝交易号/],
    ['alipay', gbk(SUMMARY), /no header has the column/],
    ['alipay', gbkZip({ a: alipay, b: alipay }), /several bills/],
    ['wechat', gbk(resaved), /line 1 is not UTF-8 text.*--charset GBK/],
    ['wechat', resaved.replace(rows.wechat[1].transaction, '4.2E+27'), /line 3 has "4.2E\+27".*spreadsheet/],
    ['wechat', wechat.replace('`0.29', '`0.295'), /line 3 has "0.295" under 订单金额/],
    ['wechat', wechat.replace(NOON, '03/05/2026 12:00'), /line 2 has "03\/05\/2026 12:00" under 交易时间/],
    ['wechat', wechat.replace(',订单金额', ',总金额'), /needs the column 订单金额/],
    ['wechat', wechat.slice(0, wechat.indexOf('总交易单数')), /incomplete_bill .*cut short/],
    ['alipay', gbk(alipay.replace('4笔', '5笔')), /incomplete_bill .*5 rows, but its totals count 6/],
    ['wechat', wechatBill([]), /give --date/],
    ['wechat', wechat, /is the bill of 2026-03-05, not of 2026-03-06/, '--date', '2026-03-06'],
  ]) {
    const { status, output } = await reconcile(channel, [bill], ...options);
    assert.match(output, cause);
    assert.equal(status, 1);
  }
});

test('each difference is listed, on either side', async (t) => {
  const { shop, pay, refund, reconcile } = await shopWithPast(t, 'mysql');
  const paid = [];
  for (let i = 0; i < 4; i++) paid.push(await pay('wechat', '19.90', NOON));
  const refunds = [];
  for (const status of ['succeeded', 'succeeded', 'pending', 'succeeded', 'pending', 'failed']) {
    refunds.push(await refund('wechat', paid[0], '1.00', NOON, status));
  }
  const unpaid = await shop.order('ann', 'p19.90');
  const { status, found, stdout } = await reconcile('wechat', [
    wechatBill([
      paid[0],
      paid[0],
      { ...paid[1], yuan: '19.89' },
      { ...paid[2], order: paid[0].order },
      { ...paid[0], transaction: 'lost', order: unpaid.order_no },
      { ...refunds[0], yuan: '1.01' },
      { ...refunds[1], state: 'FAIL' },
      refunds[2],
      { ...refunds[4], state: 'PROCESSING' },
      { ...refunds[0], refund: 'byhand' },
    ]),
  ]);
  assert.deepEqual(found, [
    ['repeated_in_bill', paid[0].transaction],
    ['amount_differs', paid[1].transaction],
    ['order_differs', paid[2].transaction],
    ['missing_in_shop', 'lost'],
    ['amount_differs', refunds[0].refund],
    ['state_differs', refunds[1].refund],
    ['state_differs', refunds[2].refund],
    ['missing_in_shop', 'byhand'],
    ['missing_in_bill', paid[3].transaction],
    ['missing_in_bill', refunds[3].refund],
  ]);
  assert.match(stdout, /of 19.89 .* \(bill0 line 4\): the shop has 19.90\n/);
  assert.ok(stdout.includes(`order ${unpaid.order_no} is pending`), stdout);
  assert.equal(status, 1);
});

test("what happened near midnight in Beijing is no difference until both days' bills lack it", async (t) => {
  const { pay, refund, reconcile } = await shopWithPast(t);
  const early = await pay('alipay', '1.00', '2026-03-05 00:30:00');
  const toldLate = await pay('alipay', '1.00', '2026-03-05 23:59:58', { recorded: '2026-03-06 04:00:00' });
  const paidLate = await pay('alipay', '1.00', '2026-03-06 00:02:00', { ordered: '2026-03-05 23:55:00' });
  const nextDay = await pay('alipay', '1.00', '2026-03-06 07:00:00');
  const refunded = await refund('alipay', early, '1.00', '2026-03-05 23:59:59');
  const first = alipayZip([early, toldLate]);
  const second = [paidLate, nextDay, { ...refunded, time: '2026-03-06 00:00:01' }];
  const outcome = async (...bills) => {
    const { status, found } = await reconcile('alipay', bills);
    return [status, ...found];
  };

  assert.deepEqual(await outcome(first), [
    0,
    ['near_midnight', paidLate.transaction],
    ['near_midnight', refunded.refund],
  ]);
  assert.deepEqual(await outcome(alipayZip(second)), [0, ['near_midnight', toldLate.transaction]]);
  assert.deepEqual(await outcome(first, alipayZip(second)), [0]);
  assert.deepEqual(await outcome(alipayZip([toldLate]), alipayZip([nextDay])), [
    1,
    ['missing_in_bill', early.transaction],
    ['missing_in_bill', paidLate.transaction],
    ['missing_in_bill', refunded.refund],
  ]);
});
