// Bundles the pages and the client guard, and writes them as one C++ file. scripts/pages runs it, in this folder.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { extname, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { type BuildOptions, build } from 'esbuild';

const PAGES = ['checkout', 'console'];
const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
};

type File = { path: string; bytes: Uint8Array };

async function bundle(options: BuildOptions): Promise<File[]> {
  const { outputFiles } = await build({
    bundle: true,
    minify: true,
    charset: 'utf8',
    // The web views of older phones, WeChat's among them.
    target: ['chrome86', 'firefox90', 'safari15'],
    outdir: '.',
    ...options,
    write: false,
  });
  return outputFiles.map(({ path, contents }) => ({ path: relative('.', path), bytes: contents }));
}

async function page(name: string): Promise<File[]> {
  return [
    { path: `${name}/index.html`, bytes: readFileSync(`${name}/index.html`) },
    { path: `${name}/assets/icon.svg`, bytes: readFileSync('shared/icon.svg') },
    ...(await bundle({ entryPoints: { [`${name}/assets/main`]: `${name}/main.tsx` } })),
  ];
}

const client = (): Promise<File[]> =>
  bundle({ entryPoints: { client: 'guard/src/index.ts' }, globalName: 'orderonce' });

const literal = (bytes: Uint8Array): string => `"${Buffer.from(bytes).toString('hex').replace(/../g, '\\x$&')}"sv`;

function row({ path, bytes }: File): string {
  const digest = createHash('sha256').update(bytes).digest('hex').slice(0, 20);
  const labels = [path, TYPES[extname(path)], `"${digest}"`].map((text) => JSON.stringify(text));
  return `{${labels.join(', ')},\n${literal(bytes)},\n${literal(gzipSync(bytes, { level: 9 }))}},`;
}

const files = (await Promise.all([client(), ...PAGES.map(page)])).flat();
writeFileSync(
  process.argv[2] as string,
  `#include "http/embedded_file.hpp"
using namespace std::string_view_literals;
std::span<const orderonce::http::EmbeddedFile> orderonce::http::embedded_files() {
static constexpr EmbeddedFile kFiles[]{
${files.map(row).join('\n')}
};
return kFiles;
}
`,
);
