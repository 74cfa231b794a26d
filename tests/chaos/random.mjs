// Seeded choices. Each user has a stream of its own, so that the order in which they run changes none of them.
import { createHash } from 'node:crypto';

export class Random {
  #draws = 0;

  constructor(name) {
    this.name = name;
  }

  fork(name) {
    return new Random(`${this.name}/${name}`);
  }

  /** From 0 to `n` - 1. */
  below(n) {
    return (
      createHash('sha256')
        .update(`${this.name}#${this.#draws++}`)
        .digest()
        .readUInt32BE() % n
    );
  }

  oneIn(n) {
    return this.below(n) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }
}
