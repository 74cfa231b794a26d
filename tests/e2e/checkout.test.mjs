// What a buyer's page reads before it orders.
import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, checkOut, invalid, refused, Shop, succeeded } from './support/index.mjs';

test('buyers see what is on sale and what it would cost, but not the stock or the commission', async (t) => {
  const shop = await Shop.open(t, '[checkout]\nguests = true');
  await shop.product('few', { initial_stock: 2 });
  await shop.product('gone', { on_sale: false });
  await shop.product('hour', { kind: 'service', commission_bps: 1500, game: 'lol' });
  await shop.product('many', { initial_stock: 500 });
  await shop.coupon('TEN', { percent_off: 10 });
  const guest = await shop.guest();

  const first = succeeded(await guest('GET', '/products?limit=2'));
  assert.deepEqual(first.data, [
    { sku: 'few', name: 'few', kind: 'goods', price: 1000, available: 2, game: null },
    { sku: 'hour', name: 'hour', kind: 'service', price: 1000, available: 10, game: 'lol' },
  ]);
  const rest = succeeded(await guest('GET', `/products?cursor=${first.next_cursor}`));
  assert.deepEqual([rest.data.map(({ sku, available }) => [sku, available]), rest.next_cursor], [[['many', 10]], null]);
  refused(await guest('GET', '/products/gone'), 404, 'not_found');
  refused(await shop.as({})('GET', '/products'), 401, 'unauthorized');

  const wanted = basket('few', 2, { coupon: 'TEN' });
  assert.deepEqual(succeeded(await guest('POST', '/quotes', wanted)), { amount: 1800, discount: 200 });
  assert.equal(succeeded(await guest('GET', '/products/few')).available, 2);
  succeeded(await checkOut(guest, { ...wanted, expected_amount: 1800 }), 201);
  refused(await guest('POST', '/quotes', basket('few')), 409, 'out_of_stock');
  refused(await guest('POST', '/quotes', basket('many', 1, { coupon: 'TEN' })), 409, 'coupon_unavailable');
  refused(await guest('POST', '/quotes', basket('gone')), 422, 'unknown_product');
  invalid(await guest('POST', '/quotes', { items: [] }), /items/);
  invalid(await guest('POST', '/quotes', basket('many', 1, { cupon: 'TEN' })), /cupon/);
});
