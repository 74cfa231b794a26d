import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'node:test';
import { BINARY, Child, Shop, startDemo, temporaryFolder } from '../support/index.mjs';

const codeBlocks = (page, language) =>
  [
    ...readFileSync(new URL(`../../../${page}`, import.meta.url), 'utf8').matchAll(
      new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'),
    ),
  ].map(([, code]) => code);

for (const page of ['README.md', 'README.zh-CN.md']) {
  test(`the curl lines of ${page} make one order and deliver one card key`, async (t) => {
    const folder = temporaryFolder(t);
    const { port } = await startDemo(t, join(folder, 'demo-data'));
    const lines = codeBlocks(page, 'sh').find((code) => code.includes('curl'));
    const { status, stdout, output } = await new Child('bash', ['-ec', lines.replaceAll('8080', port)], { cwd: folder })
      .exited;
    assert.equal(status, 0, output);
    const [first, again, paid, paidAgain, list, order] = stdout.trim().split('\n').map(JSON.parse);
    assert.deepEqual(again, first);
    assert.deepEqual(
      [paid.result, paidAgain.result, list.data.length, order.keys.length],
      ['applied', 'duplicate', 1, 1],
    );
  });
}

test("the start page's lines sell one card key", async (t) => {
  const shop = await Shop.open(t, '', { start: false });
  const [node] = shop.nodes;
  const [writeSettings, ...steps] = codeBlocks('docs/start.md', 'sh');
  const run = async (lines) => {
    const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
    const { status, stdout, output } = await new Child('bash', ['-ec', lines], { cwd: node.folder, env }).exited;
    assert.equal(status, 0, output);
    return stdout;
  };
  const listeners = {
    ORDERONCE_LISTEN: `127.0.0.1:${node.port}`,
    ORDERONCE_ADMIN_LISTEN: `127.0.0.1:${node.adminPort}`,
  };
  node.configure({ env: listeners });
  await run(writeSettings);
  await shop.start();
  const replies = await run(
    steps.join('').replaceAll(':8080', `:${node.port}`).replaceAll(':8081', `:${node.adminPort}`),
  );
  const [, paid, order] = replies.trim().split('\n').map(JSON.parse);
  assert.deepEqual([paid.result, order.status, order.keys], ['applied', 'completed', ['AAAA-1111']]);
});

test('every link between the pages leads to a file and a heading', () => {
  const root = new URL('../../../', import.meta.url);
  const pages = [
    'README.md',
    'README.zh-CN.md',
    'CHANGELOG.md',
    ...readdirSync(new URL('docs', root)).map((name) => `docs/${name}`),
  ];
  const anchor = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  for (const page of pages.filter((name) => name.endsWith('.md')).map((name) => new URL(name, root))) {
    for (const [, link] of readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)\s]+)\)/g)) {
      const target = new URL(link, page);
      assert.ok(existsSync(target), `${page} links to ${link}`);
      if (!target.hash) continue;
      const anchors = [...readFileSync(target, 'utf8').matchAll(/^#+ (.+)$/gm)].map(
        ([, heading]) => `#${anchor(heading)}`,
      );
      assert.ok(anchors.includes(target.hash), `${page} links to ${link}`);
    }
  }
});

test('every setting on the settings page is known', async (t) => {
  const shop = await Shop.open(t);
  const [settings] = codeBlocks('docs/settings.md', 'toml');
  shop.configure({ tables: settings.slice(settings.indexOf('[orders]')) });
  await shop.audit();
});
