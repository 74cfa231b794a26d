// Choosing.
import type { JSX } from 'preact';
import { money } from '../shared/format';
import { messages } from '../shared/language';
import { kindNames } from '../shared/orders';
import { link } from '../shared/route';
import { Badge } from '../shared/widgets';
import { call, type Product } from './api';
import { List, useLoad } from './loading';
import { KindTile } from './pictures';
import { useVisit } from './visit';

const t = messages({
  en: {
    title: 'Choose a product',
    empty: 'Nothing is on sale yet.',
    buy: 'Buy',
    soldOut: 'Sold out',
    promise: { goods: 'Sent by the shop', keys: 'Delivered as you pay', service: 'Refunded if nobody accepts' },
  },
  zh: {
    title: '选择商品',
    empty: '暂无在售商品。',
    buy: '购买',
    soldOut: '已售罄',
    promise: { goods: '付款后由商家发货', keys: '付款后自动发货', service: '无人接单自动退款' },
  },
});

export const readProduct = (sku: string): Promise<Product> => call('GET', ['products', sku]);

const names = new Map<string, Promise<string>>();

/** A product that is no longer on sale goes by its SKU. */
export function ProductName({ sku }: { sku: string }): JSX.Element {
  const { data } = useLoad(() => {
    const name =
      names.get(sku) ??
      readProduct(sku).then(
        (product) => product.name,
        () => sku,
      );
    names.set(sku, name);
    return name;
  });
  return <>{data ?? '…'}</>;
}

export function ProductHead({ product }: { product: Product }): JSX.Element {
  return (
    <>
      <KindTile kind={product.kind} />
      <div class="grow">
        <h2>{product.name}</h2>
        <p class="muted small">
          {[kindNames[product.kind], product.game, t.promise[product.kind]].filter(Boolean).join(' · ')}
        </p>
      </div>
    </>
  );
}

function Offer({ product }: { product: Product }): JSX.Element {
  const { shop } = useVisit();
  return (
    <article class="card line offer">
      <ProductHead product={product} />
      <div class="row spread">
        <strong class="price">{money(product.price, shop.currency)}</strong>
        {product.available > 0 ? (
          <a class="button primary" href={link(['buy', product.sku], { anew: '1' })}>
            {t.buy}
            <span class="visually-hidden">{product.name}</span>
          </a>
        ) : (
          <Badge>{t.soldOut}</Badge>
        )}
      </div>
    </article>
  );
}

export function Products(): JSX.Element {
  return (
    <section class="stack">
      <h1>{t.title}</h1>
      <List<Product> route="products" empty={t.empty}>
        {(product) => <Offer key={product.sku} product={product} />}
      </List>
    </section>
  );
}
