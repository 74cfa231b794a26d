// Child processes, each ended by its own pid.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { eventually } from './checks.mjs';

const KEPT_OUTPUT_CHARS = 1e6;
const START_LIMIT_MS = 60_000;
const STOP_LIMIT_MS = 30_000;
const SANITIZER_REPORT = /(ERROR|WARNING|SUMMARY): \w+Sanitizer|:\d+:\d+: runtime error: /;
const CRASH_SIGNALS = ['SIGABRT', 'SIGBUS', 'SIGFPE', 'SIGILL', 'SIGSEGV', 'SIGTRAP'];

// A test file that is interrupted runs no hooks, and must still leave no server behind.
const alive = new Set();
process.on('exit', () => {
  for (const child of alive) child.kill('SIGKILL');
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** One run of a program. `exited` gives `{status, signal, stdout, stderr, output}`. */
export class Child {
  stdout = '';
  stderr = '';
  output = '';
  running = true;
  #fault;

  constructor(program, args, { input, ...options } = {}) {
    this.process = spawn(program, args, options);
    alive.add(this.process);
    for (const stream of ['stdout', 'stderr']) {
      this.process[stream].setEncoding('utf8').on('data', (text) => this.#keep(stream, text));
    }
    this.process.on('error', (error) => this.#keep('stderr', error.message));
    // A program may exit without reading its input.
    this.process.stdin.on('error', () => {}).end(input);
    this.exited = new Promise((resolve) => {
      this.process.on('close', (status, signal) => {
        alive.delete(this.process);
        this.running = false;
        if (CRASH_SIGNALS.includes(signal)) this.#fault ??= `crashed with ${signal}`;
        resolve({ status, signal, stdout: this.stdout, stderr: this.stderr, output: this.output });
      });
    });
  }

  #keep(stream, text) {
    // A report's first line may be split between two chunks.
    if (stream === 'stderr' && SANITIZER_REPORT.test(this.stderr.slice(-100) + text)) {
      this.#fault ??= 'printed a sanitizer report';
    }
    this[stream] += text;
    this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARS);
  }

  async stop(signal) {
    this.process.kill(signal);
    const overdue = setTimeout(() => {
      this.#fault ??= `was still running ${STOP_LIMIT_MS} ms after ${signal}`;
      this.process.kill('SIGKILL');
    }, STOP_LIMIT_MS);
    return this.exited.finally(() => clearTimeout(overdue));
  }

  assertSound() {
    if (this.#fault) assert.fail(`${this.process.spawnfile} ${this.#fault}:\n${this.output.slice(-20_000)}`);
  }
}

/** A server that can be stopped and started again on the same port and data. Subclasses give `spawn` and `isReady`. */
export class Server {
  #runs = [];

  get #child() {
    return this.#runs.at(-1);
  }

  get process() {
    return this.#child?.process;
  }

  get running() {
    return this.#child?.running ?? false;
  }

  /** What it has printed since its last start. */
  get output() {
    return this.#child?.output ?? '';
  }

  get exited() {
    return this.#child?.exited;
  }

  /** Starts it without waiting for it to be ready. */
  launch() {
    assert.ok(!this.running, 'the server is already running');
    this.#runs.push(this.spawn());
  }

  async start() {
    this.launch();
    const ready = () => {
      assert.ok(this.running, `the server exited:\n${this.output}`);
      return this.isReady().catch(() => false);
    };
    await eventually(`${this.constructor.name} is ready`, ready, START_LIMIT_MS);
    return this;
  }

  async stop(signal = 'SIGTERM') {
    return this.#child?.stop(signal);
  }

  kill() {
    return this.stop('SIGKILL');
  }

  async crashAndRestart() {
    await this.kill();
    await this.start();
  }

  /** Its connections stay open, and nothing answers on them until `thaw`. */
  freeze() {
    this.process.kill('SIGSTOP');
  }

  thaw() {
    this.process.kill('SIGCONT');
  }

  /** Kills it, and fails if any of its runs crashed or printed a sanitizer report. */
  async close() {
    await this.kill();
    for (const run of this.#runs) run.assertSound();
  }
}
