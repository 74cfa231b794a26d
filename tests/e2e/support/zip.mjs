import { gzipSync } from 'node:zlib';

/** A ZIP of `{name: text}`, with names and contents as `encode` gives them. */
export function zip(files, encode = Buffer.from) {
  const words = (...values) => Buffer.from(values.flatMap((value) => [value & 255, value >> 8]));
  const long = (value) => words(value & 0xffff, value >>> 16);
  const entries = [];
  const directory = [];
  for (const [title, text] of Object.entries(files)) {
    // A gzip file is a 10-byte header, the deflated data, their CRC and their size.
    const gzip = gzipSync(encode(text));
    const [name, data, crc, size] = [encode(title), gzip.subarray(10, -8), gzip.subarray(-8, -4), gzip.subarray(-4)];
    const facts = [words(20, 0, 8, 0, 33), crc, long(data.length), size, words(name.length, 0)];
    directory.push(
      long(0x02014b50),
      words(20),
      ...facts,
      words(0, 0, 0, 0, 0),
      long(Buffer.concat(entries).length),
      name,
    );
    entries.push(long(0x04034b50), ...facts, name, data);
  }
  const [body, list, n] = [Buffer.concat(entries), Buffer.concat(directory), Object.keys(files).length];
  return Buffer.concat([
    body,
    list,
    long(0x06054b50),
    words(0, 0, n, n),
    long(list.length),
    long(body.length),
    words(0),
  ]);
}
