// Chromium, driven by Playwright. A script error, a breach of the content security policy or a request to an origin
// that the test did not name fails the test.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { defer } from '../../e2e/support/index.mjs';

export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 } };

const QUIET_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const PATIENCE_MS = 60_000;

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  return process.env.CHROMIUM ?? candidates.find(existsSync) ?? assert.fail('install chromium, or set CHROMIUM');
}

export const originOf = (port) => `http://127.0.0.1:${port}`;

/** Starts a browser that ends with `t`. That is slow, so a file starts one, and its subtests each `visit`. */
export async function launch(t) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET_FLAGS });
  defer(t, () => browser.close());
  return browser;
}

/**
 * A blank page in a profile of its own, for which `page.goto('/')` opens that port. `page.context().newPage()` gives a
 * second tab. `origins` are others that it may call; the other options are Playwright's, such as `locale: 'zh-CN'`.
 */
export async function visit(t, browser, port, { origins = [], ...options } = {}) {
  const baseURL = originOf(port);
  const context = await browser.newContext({
    baseURL,
    locale: 'en-US',
    reducedMotion: 'reduce',
    ...DESKTOP,
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on('weberror', (event) => faults.push(event.error().stack));
  context.on('console', (message) => {
    if (/Content.Security.Policy|Trusted ?(Type|HTML|Script)/i.test(message.text())) faults.push(message.text());
  });
  context.on('request', (request) => {
    if (![baseURL, ...origins].includes(new URL(request.url()).origin)) faults.push(`a request to ${request.url()}`);
  });
  defer(t, async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context.newPage();
}

/** Fails if axe finds a serious or critical fault in the page as it is now, or if the page scrolls sideways. */
export async function assertAccessible(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  // Preloading would fetch the style sheets, which the page's policy forbids to scripts.
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`)),
    [],
  );
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(width <= page.viewportSize().width, `the page is ${width} px wide`);
}
