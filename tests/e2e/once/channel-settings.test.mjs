import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import test from 'node:test';
import {
  CHANNEL,
  fileWith,
  identity,
  MERCHANT,
  NO_QUERIES,
  PayingShop,
  STRANGER,
  soon,
  TLS,
} from '../support/channels/index.mjs';
import { refused, times } from '../support/index.mjs';

const ONE_NODE = { profile: 'sqlite', payments: NO_QUERIES };
const bare = (key, type) => key.export({ type, format: 'der' }).toString('base64');

test('a wrong or unreadable key stops the start, and is named but not shown', async (t) => {
  const shop = await PayingShop.open(t, { ...ONE_NODE, start: false });
  const secret = bare(MERCHANT.privateKey, 'pkcs8');
  const mistyped = `${secret.slice(0, 200)}${secret[200] === 'A' ? 'B' : 'A'}${secret.slice(201)}`;
  const weak = generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey;
  const certified = { alipay_public_key: undefined, alipay_certificate: CHANNEL.certificate };
  const faults = [
    ['wechat', { api_v3_key: '' }, 'api_v3_key must not be empty'],
    ['wechat', { api_v3_key: 'short' }, 'api_v3_key must have exactly 32'],
    ['wechat', { private_key: MERCHANT.publicPem }, 'private_key is a public key'],
    ['wechat', { private_key: undefined, private_key_file: 'missing.pem' }, 'private_key_file names a file that'],
    [
      'wechat',
      { certificate_serial: undefined, certificate: STRANGER.certificate },
      'certificate is not the certificate of',
    ],
    ['wechat', { public_key: MERCHANT.publicPem }, 'public_key is your own'],
    ['wechat', { public_key_id: '0112' }, 'public_key_id must begin with'],
    ['wechat', { notify_url: 'https://shop.example/hook?a=1' }, 'notify_url must be'],
    ['wechat', { base_url: (url) => url.replace('https', 'http') }, 'base_url must be an https URL'],
    ['alipay', { private_key: '' }, 'private_key must not be empty'],
    ['alipay', { private_key: secret.slice(0, -40) }, 'private_key must be a whole'],
    ['alipay', { private_key: mistyped }, 'private_key must be a whole'],
    ['alipay', { private_key: bare(weak, 'pkcs8') }, 'private_key must be a whole'],
    ['alipay', { private_key: TLS.privatePem }, 'private_key must be a whole'],
    ['alipay', { alipay_public_key: bare(MERCHANT.publicKey, 'spki') }, 'alipay_public_key is your own'],
    ['alipay', { alipay_public_key: 'paste it here' }, "alipay_public_key must be the channel's"],
    ['alipay', { seller_id: 'shop@example.com' }, 'seller_id must be'],
    ['alipay', certified, 'app_certificate is required'],
    ['alipay', { ...certified, app_certificate: MERCHANT.certificate }, 'root_certificate is required'],
  ];
  for (const [channel, changes, message] of faults) {
    shop.configure({ tables: shop.tablesWith({ [channel]: changes }) });
    const { status, output } = await shop.run(['serve']);
    assert.ok(status !== 0 && output.includes(`payments.${channel}.${message}`), `${message}: ${output}`);
    assert.ok(!output.includes(secret.slice(100, 130)));
  }
  shop.configure({ tables: shop.tablesWith({}), top: 'currency = "USD"' });
  assert.match((await shop.run(['serve'])).output, /currency must be CNY/);
});

test('keys work in the forms that merchants paste', async (t) => {
  const shop = await PayingShop.open(t, { ...ONE_NODE, start: false });
  const pkcs1 = MERCHANT.privateKey.export({ type: 'pkcs1', format: 'pem' });
  const forms = [
    { private_key: ` ${bare(MERCHANT.privateKey, 'pkcs8')}\n`, alipay_public_key: CHANNEL.publicPem },
    { private_key: pkcs1.replaceAll('\n', ' '), alipay_public_key: bare(CHANNEL.publicKey, 'pkcs1') },
    { private_key: MERCHANT.privatePem.replaceAll('\n', '\\n') },
    { private_key: MERCHANT.privatePem.replaceAll('PRIVATE', 'RSA PRIVATE') },
    { private_key: undefined, private_key_file: fileWith(`\uFEFF${pkcs1.replaceAll('\n', '\r\n')}`) },
    { private_key: undefined, private_key_file: fileWith(`\uFEFF${bare(MERCHANT.privateKey, 'pkcs1')}\r\n`) },
  ];
  for (const alipay of forms) {
    shop.configure({ tables: shop.tablesWith({ alipay }) });
    await shop.start();
    const { order } = await shop.paidThrough(shop.alipay);
    assert.equal((await shop.read(order)).status, 'paid');
    await shop.stop();
  }
});

test('nothing is sent to a server whose certificate is untrusted, or for another host', async (t) => {
  const elsewhere = identity('elsewhere', { type: 'ec', address: '127.0.0.2' });
  for (const ca_file of [undefined, elsewhere.certificateFile]) {
    const tls = ca_file ? elsewhere : TLS;
    const shop = await PayingShop.open(t, { ...ONE_NODE, tls, wechat: { ca_file }, alipay: { ca_file } });
    for (const channel of shop.channels) {
      const reply = await shop.askToPay(await shop.newOrder(), channel);
      refused(reply, 503, 'unavailable');
      assert.match(reply.json.detail, /certificate/);
      assert.deepEqual(channel.calls, []);
    }
  }
});

test('a silent channel times out, is left alone, and is used again when it is back', async (t) => {
  const shop = await PayingShop.open(t, { ...ONE_NODE, wechat: { timeout: '1s' } });
  const mend = shop.wechat.on('before', 'create', '', () => new Promise(() => {}));
  const orders = await times(5, () => shop.newOrder());
  await soon('calls are held back', async () => {
    for (const reply of await times(5, (i) => shop.askToPay(orders[i], shop.wechat)))
      refused(reply, 503, 'unavailable');
    return shop.metric('orderonce_channel_calls_total', { channel: 'wechat', outcome: 'held_back' });
  });
  await shop.attempt(orders[0], shop.alipay);
  mend();
  assert.equal((await shop.attempt(orders[0], shop.wechat)).attempt_no, `${orders[0].order_no}_1`);
});
