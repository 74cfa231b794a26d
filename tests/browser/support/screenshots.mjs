// Takes the READMEs' pictures of the demo. scripts/screenshots runs it.
import test from 'node:test';
import { startDemo, temporaryFolder } from '../../e2e/support/index.mjs';
import { launch, visit } from './browser.mjs';
import { inProject } from './package.mjs';

test('pictures of the demo', async (t) => {
  const { port } = await startDemo(t, temporaryFolder(t));
  const browser = await launch(t);
  for (const locale of ['en', 'zh-CN']) {
    const page = await visit(t, browser, port, {
      locale,
      viewport: { width: 1040, height: 676 },
      deviceScaleFactor: 1.5,
    });
    await page.goto('/');
    await page.locator('.experiments .primary').click();
    await page.locator('.experiments li:last-child .row').waitFor();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: inProject(`docs/images/demo.${locale}.png`) });
  }
});
