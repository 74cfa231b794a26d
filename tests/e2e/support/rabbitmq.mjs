// Debian's RabbitMQ, with its own port mapper, all on loopback.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import amqp from 'amqplib';
import { defer, temporaryFolder } from './cleanup.mjs';
import { freePort } from './ports.mjs';
import { Child, Server } from './process.mjs';

// The one on PATH changes to the system's user and folders.
const PROGRAM = '/usr/lib/rabbitmq/bin/rabbitmq-server';

/** A self-signed certificate for 127.0.0.1, as the paths `{cert, key}`. */
export async function loopbackCertificate(t) {
  const folder = temporaryFolder(t);
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  const { status, output } = await new Child('openssl', [...request.split(' '), '-out', cert, '-keyout', key]).exited;
  assert.equal(status, 0, output);
  return { cert, key };
}

export class RabbitMq extends Server {
  static async open(t) {
    const broker = new RabbitMq();
    broker.folder = temporaryFolder(t);
    for (const name of ['port', 'tlsPort', 'mapperPort', 'clusterPort']) broker[name] = await freePort();
    broker.certificate = await loopbackCertificate(t);
    broker.url = `amqp://shop:secret-word@127.0.0.1:${broker.port}/`;
    const settings = {
      'listeners.tcp.default': `127.0.0.1:${broker.port}`,
      'listeners.ssl.default': `127.0.0.1:${broker.tlsPort}`,
      'ssl_options.certfile': broker.certificate.cert,
      'ssl_options.keyfile': broker.certificate.key,
      default_user: 'shop',
      default_pass: 'secret-word',
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name} = ${value}\n`);
    writeFileSync(join(broker.folder, 'rabbitmq.conf'), lines.join(''));
    // Otherwise Erlang starts one that outlives the test.
    const mapper = new Child('epmd', ['-address', '127.0.0.1', '-port', broker.mapperPort]);
    defer(t, () => mapper.stop('SIGKILL'));
    defer(t, () => broker.close());
    return broker.start();
  }

  spawn() {
    const inFolder = (name) => join(this.folder, name);
    const env = {
      PATH: process.env.PATH,
      HOME: this.folder,
      LANG: 'C.UTF-8',
      ERL_EPMD_ADDRESS: '127.0.0.1',
      ERL_EPMD_PORT: this.mapperPort,
      // Makes the script become the server, so that a signal to its pid reaches it.
      RABBITMQ_ALLOW_INPUT: 'true',
      RABBITMQ_NODENAME: 'rabbit@localhost',
      RABBITMQ_DIST_PORT: this.clusterPort,
      RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS:
        '-noinput -start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none',
      RABBITMQ_CONF_ENV_FILE: inFolder('none'),
      RABBITMQ_CONFIG_FILE: inFolder('rabbitmq.conf'),
      RABBITMQ_ADVANCED_CONFIG_FILE: inFolder('advanced.config'),
      RABBITMQ_ENABLED_PLUGINS_FILE: inFolder('plugins'),
      RABBITMQ_MNESIA_BASE: inFolder('data'),
      RABBITMQ_LOG_BASE: inFolder('log'),
      RABBITMQ_LOGS: '-',
    };
    return new Child(PROGRAM, [], { env, cwd: this.folder });
  }

  async isReady() {
    return this.output.includes('Server startup complete');
  }

  /** Runs `use(channel)` on a connection of its own. */
  async withChannel(use) {
    const connection = await amqp.connect(this.url, { noDelay: true });
    try {
      return await use(await connection.createChannel());
    } finally {
      await connection.close();
    }
  }

  /** A durable queue, named as the exchange, for the event types that match `pattern`. */
  bind(exchange, pattern = '#', options = {}) {
    return this.withChannel(async (channel) => {
      await channel.assertExchange(exchange, 'topic', { durable: true });
      await channel.assertQueue(exchange, { durable: true, ...options });
      await channel.bindQueue(exchange, exchange, pattern);
    });
  }

  /** Takes all that the queue holds. */
  drain(queue) {
    return this.withChannel(async (channel) => {
      const messages = [];
      for (let next = await channel.get(queue); next; next = await channel.get(queue)) {
        messages.push({ ...JSON.parse(next.content), key: next.fields.routingKey, properties: next.properties });
        channel.ack(next);
      }
      await channel.close();
      return messages;
    });
  }
}
