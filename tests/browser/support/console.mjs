// The console, used as an operator uses it.
import { ADMIN_KEY } from '../../e2e/support/index.mjs';
import { visit } from './browser.mjs';

export class Operator {
  /** A new browser profile, logged in. For the options, see `visit`. */
  static async logIn(t, browser, service, options) {
    const operator = new Operator();
    operator.page = await visit(t, browser, service.adminPort, options);
    await operator.page.goto('/');
    await operator.page.locator('[name=name]').fill('小李');
    await operator.enterKey(ADMIN_KEY);
    await operator.page.locator('.menu a').first().waitFor();
    return operator;
  }

  async enterKey(key) {
    await this.page.locator('[name=key]').fill(key);
    await this.page.keyboard.press('Enter');
  }

  /** Goes to a view by its address, with no reload, and waits until it has loaded. */
  async open(...path) {
    await this.page.goto(`/#/${path.join('/')}`);
    await this.settled();
  }

  async settled() {
    await this.page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
    await this.page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('.loading'));
  }

  button(name, within = this.page) {
    return within.getByRole('button', { name, exact: true });
  }

  row(text) {
    return this.page.locator('.list tbody tr', { hasText: text });
  }

  sees(text) {
    return this.page.locator('main').getByText(text).first().waitFor();
  }

  get dialog() {
    return this.page.getByRole('dialog');
  }

  /** Opens a dialog and fills it in, by label. */
  async begin(name, fields = {}, within = this.page) {
    await this.button(name, within).first().click();
    for (const [label, value] of Object.entries(fields)) {
      const control = this.dialog.getByLabel(label, { exact: true });
      await (typeof value === 'string' ? control.fill(value) : control.selectOption(value));
    }
  }

  get confirmation() {
    return this.dialog.locator('[type=submit]');
  }

  async act(name, fields, within) {
    await this.begin(name, fields, within);
    await this.confirmation.click();
    await this.dialog.waitFor({ state: 'detached' });
  }

  /** As `act`, for a dialog that ends in a download. Gives the file's text. */
  async download(name, fields) {
    const [file] = await Promise.all([this.page.waitForEvent('download'), this.act(name, fields)]);
    return Buffer.concat(await (await file.createReadStream()).toArray()).toString();
  }
}
