// What a buyer does on the checkout, in English.
import { recorder, succeeded } from '../../e2e/support/index.mjs';

export const GUESTS = '[checkout]\nguests = true\n';
export const ORDERS = '**/v1/orders';

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const heading = (page, name) => page.getByRole('heading', { name, exact: true }).waitFor();

/** Goes from the list of products to the confirmation of one. */
export async function choose(page, name) {
  if (page.url() === 'about:blank') await page.goto('/');
  await page.getByRole('link', { name: `Buy ${name}`, exact: true }).click();
  await button(page, 'Place order').waitFor();
}

/** Waits for an order's page, and gives its number. */
export async function shownOrder(page) {
  await heading(page, 'Order details');
  return page.url().match(/#\/orders\/(\w+)/)[1];
}

export async function placeOrder(page) {
  await button(page, 'Place order').click();
  return shownOrder(page);
}

/** Every buyer's orders of that product, oldest first. */
export async function ordersOf(shop, sku) {
  const { data } = succeeded(await shop.call(null, 'GET', '/orders'));
  return data.filter(({ items }) => items[0].sku === sku).reverse();
}

/** The merchant's own site, on another origin. `html(url)` gives its pages. Gives its `url` and `calls`. */
export const merchantSite = (t, html) =>
  recorder(t, (call, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(html(call.url)));
