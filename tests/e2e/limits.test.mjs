import assert from 'node:assert/strict';
import test from 'node:test';
import { basket, eventually, refused, Shop, succeeded, times } from './support/index.mjs';

test('a script is throttled, logged and reported, and others can still buy', async (t) => {
  const shop = await Shop.open(t, '[limits]\nbuyer_rate = 10');
  await shop.product('a');
  const replies = await times(200, () => shop.submit('bot', 'same', basket('a')));
  refused(
    replies.find((r) => r.status !== 201),
    429,
    'rate_limited',
  );
  await shop.order('ann', 'a');
  await eventually(
    'all 199 interceptions are counted',
    async () =>
      succeeded(await shop.admin('GET', '/interceptions?user_id=bot&limit=1000')).data.reduce(
        (sum, row) => sum + row.count,
        0,
      ) === 199,
  );
  await eventually(
    'one alert names the buyer',
    async () =>
      succeeded(await shop.admin('GET', '/alerts')).data.filter((alert) => alert.user_id === 'bot').length === 1,
  );
  assert.ok((await shop.metric('orderonce_interceptions_total', { reason: 'rate_limited' })) > 0);
});
