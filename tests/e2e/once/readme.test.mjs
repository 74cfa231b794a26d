import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import { Child, Shop, startDemo, temporaryFolder } from '../support/index.mjs';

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

test('every setting on the settings page is known', async (t) => {
  const shop = await Shop.open(t);
  const [settings] = codeBlocks('docs/settings.md', 'toml');
  shop.configure({ tables: settings.slice(settings.indexOf('[orders]')) });
  await shop.audit();
});
