// The disk and the clock of a server under test. Each gives the `env` that puts a process on it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { defer, fromEnvironment, temporaryFolder } from '../e2e/support/index.mjs';

const SMALL_DISK = '256m';

function replaceFile(path, text) {
  fs.writeFileSync(`${path}.new`, text);
  fs.renameSync(`${path}.new`, path);
}

/** Data goes in `folder`. disk_shim.cpp says what the switches do. */
export class Disk {
  /** A `small` one is a file system of its own, where this user may mount one. */
  constructor(t, { small = false } = {}) {
    this.switches = temporaryFolder(t);
    this.root = temporaryFolder(t);
    this.folder = join(this.root, 'data');
    this.env = { LD_PRELOAD: fromEnvironment('CHAOS_DISK_SHIM'), CHAOS_DISK: this.switches };
    this.isMounted = small && Boolean(process.env.CHAOS_MAY_MOUNT);
    if (!this.isMounted) return;
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${SMALL_DISK}`, 'tmpfs', this.root]);
    defer(t, () => execFileSync('umount', [this.root]));
  }

  set(name, value = '') {
    replaceFile(join(this.switches, name), String(value));
  }

  clear(...names) {
    for (const name of names) fs.rmSync(join(this.switches, name), { force: true });
  }

  isSet(name) {
    return fs.existsSync(join(this.switches, name));
  }

  async fill() {
    if (!this.isMounted) return this.set('full');
    const endlessZeros = fs.createReadStream('/dev/zero', { highWaterMark: 1 << 20 });
    await assert.rejects(fs.promises.writeFile(join(this.root, 'ballast'), endlessZeros), { code: 'ENOSPC' });
  }

  makeRoom() {
    this.clear('full');
    fs.rmSync(join(this.root, 'ballast'), { force: true });
  }

  /** To be called before the server first starts. */
  prepareForPowerCuts() {
    fs.mkdirSync(join(this.switches, 'synced'));
  }

  /** Puts each file back to its last sync. The server must be dead. */
  dropUnsynced() {
    for (const name of fs.readdirSync(this.folder)) {
      const [synced, file] = [join(this.switches, 'synced', name), join(this.folder, name)];
      if (fs.existsSync(synced)) fs.copyFileSync(synced, file);
      else fs.truncateSync(file);
    }
  }
}

function findLibfaketime() {
  const places = ['', ...fs.readdirSync('/usr/lib')].map((name) => `/usr/lib/${name}/faketime/libfaketimeMT.so.1`);
  return places.find(fs.existsSync) ?? assert.fail('libfaketime is not installed');
}

/** The time of day, which can be stepped while the process runs. As on a real machine, monotonic time goes on. */
export class Clock {
  constructor(t) {
    this.file = join(temporaryFolder(t), 'offset');
    this.env = {
      LD_PRELOAD: `${fromEnvironment('CHAOS_CLOCK_SHIM')} ${findLibfaketime()}`,
      FAKETIME_TIMESTAMP_FILE: this.file,
      FAKETIME_NO_CACHE: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
      NO_FAKE_STAT: '1',
    };
    this.step(0);
  }

  /** Gives it to a server that has not started yet. libfaketime leaves files behind when its process is killed. */
  fit(server) {
    const spawn = server.spawn.bind(server);
    server.clock = this;
    server.spawn = () => {
      const child = spawn();
      child.process.on('exit', () => {
        for (const name of ['faketime_shm', 'sem.faketime_sem'])
          fs.rmSync(`/dev/shm/${name}_${child.process.pid}`, { force: true });
      });
      return child;
    };
  }

  /** Sets it this far from the true time. */
  step(seconds) {
    this.offset = seconds;
    replaceFile(this.file, `${seconds < 0 ? '' : '+'}${seconds}\n`);
  }
}
