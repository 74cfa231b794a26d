import assert from 'node:assert/strict';
import test from 'node:test';
import { allSent, listEvents, receiverWhere, selling, webhook } from '../support/events.mjs';
import { distinct, freePort, Shop, TcpProxy, times } from '../support/index.mjs';
import { loopbackCertificate, RabbitMq } from '../support/rabbitmq.mjs';

const amqpSettings = (url, exchange, more = '') => `[events.amqp]\nurl = "${url}"\nexchange = "${exchange}"\n${more}\n`;
const failsWith = (shop, cause) => receiverWhere(shop, `a failure by ${cause}`, (r) => cause.test(r.last_error ?? ''));

function assertAllTold(messages, orders) {
  assert.deepEqual(new Set(messages.map(({ data }) => data.order_no)), new Set(orders.map(({ order_no }) => order_no)));
  assert.equal(distinct(messages.map(({ properties }) => properties.messageId)), orders.length);
}

test('events go to RabbitMQ', async (suite) => {
  const broker = await RabbitMq.open(suite);

  await suite.test('as persistent messages, with the id and body of the webhook', async (t) => {
    await broker.bind('plain');
    const hook = await webhook(t);
    const withDeadHostFirst = broker.url.replace('@', `@127.0.0.1:${await freePort()},`);
    const shop = await selling(Shop.open(t, hook.settings() + amqpSettings(withDeadHostFirst, 'plain')));
    await shop.pay((await times(300, shop.sell))[0]);
    await allSent(shop);
    const messages = await broker.drain('plain');
    assert.equal(messages.length, 301);
    for (const { key, properties, ...body } of messages) {
      const { messageId: id, deliveryMode, contentType, type } = properties;
      assert.deepEqual([key, type, deliveryMode, contentType], [body.type, body.type, 2, 'application/json']);
      assert.deepEqual(
        { id, ...body },
        hook.taken.find((event) => event.id === id),
      );
    }
    assert.equal((await shop.stop())[0].status, 0);
  });

  await suite.test('and are kept while no queue is bound, or the queue is full', async (t) => {
    const shop = await selling(Shop.open(t, amqpSettings(broker.url, 'made-by-us')));
    const orders = await times(2, shop.sell);
    await failsWith(shop, /no queue is bound/);
    await broker.withChannel((channel) => channel.checkExchange('made-by-us'));
    await broker.bind('made-by-us', 'order.*', { maxLength: 1, overflow: 'reject-publish' });
    await failsWith(shop, /refused/);
    const messages = await broker.drain('made-by-us');
    for (const { id, data } of await listEvents(shop)) {
      if (data.order_no !== messages[0].data.order_no) await shop.admin('POST', `/events/${id}/resend`);
    }
    await allSent(shop);
    assertAllTold([...messages, ...(await broker.drain('made-by-us'))], orders);
  });

  await suite.test('over TLS, only to a broker whose certificate is trusted and names it', async (t) => {
    await broker.bind('tls');
    const at = (host, ca) =>
      amqpSettings(`amqps://shop:secret-word@${host}:${broker.tlsPort}`, 'tls', ca && `tls_ca = "${ca}"`);
    const { cert } = broker.certificate;
    for (const settings of [
      at('127.0.0.1'),
      at('127.0.0.1', (await loopbackCertificate(t)).cert),
      at('localhost', cert),
    ]) {
      const shop = await selling(Shop.open(t, settings));
      await shop.sell();
      await failsWith(shop, /verification failed/);
      await shop.stop();
    }
    const shop = await selling(Shop.open(t, at('127.0.0.1', cert)));
    const orders = await times(20, shop.sell);
    await allSent(shop);
    assertAllTold(await broker.drain('tls'), orders);
  });

  await suite.test('and a wrong password is named as the cause, and never shown', async (t) => {
    const shop = await selling(Shop.open(t, amqpSettings(broker.url.replace('secret-word', 'wrong-word'), 'plain')));
    await shop.sell();
    const receiver = await failsWith(shop, /ACCESS_REFUSED/);
    assert.ok(!`${JSON.stringify(receiver)}${shop.output}`.includes('wrong-word'));
  });

  await suite.test('again, under the same id, when the confirm is lost', async (t) => {
    await broker.bind('cut');
    const proxy = await TcpProxy.open(t, broker.port);
    const shop = await selling(Shop.open(t, amqpSettings(proxy.via(broker.url), 'cut')));
    proxy.cutAfter('"order_no"');
    const order = await shop.sell();
    await allSent(shop);
    const messages = await broker.drain('cut');
    assert.deepEqual([proxy.cuts, messages.length], [1, 2]);
    assertAllTold(messages, [order]);
  });

  await suite.test('with none lost when the broker hangs, is killed and comes back', async (t) => {
    await broker.bind('outage');
    const hook = await webhook(t);
    const shop = await selling(Shop.open(t, hook.settings() + amqpSettings(broker.url, 'outage', 'timeout = "3s"')));
    const orders = await times(20, shop.sell);
    await allSent(shop);
    broker.freeze();
    orders.push(...(await times(5, shop.sell)));
    await failsWith(shop, /did not confirm in time/);
    await broker.kill();
    orders.push(...(await times(20, shop.sell)));
    await hook.takesAll(orders);
    await shop.crashAndRestart();
    await broker.start();
    await allSent(shop);
    assertAllTold(await broker.drain('outage'), orders);
  });
});
