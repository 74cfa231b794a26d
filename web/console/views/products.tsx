import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { type Kind, kindNames } from '../../shared/orders';
import { link } from '../../shared/route';
import { Badge } from '../../shared/widgets';
import { ActionDialog, Opener } from '../kit/actions';
import { call, Problem, path, type Written, write } from '../kit/api';
import { Choice, Field, scaledText, type Values } from '../kit/fields';
import { Aside, Card, price, View, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import type { Product } from '../kit/types';

export const productWords = messages({
  en: {
    title: 'Products',
    product: 'Product',
    create: 'New product',
    none: 'No products yet. Make the first one to start selling.',
    sku: 'SKU',
    skuHint: 'Orders name the product by it. Neither it nor the kind can change later.',
    taken: (name: string) => `${name} exists already. Edit that one, or choose another name.`,
    name: 'Name',
    price: 'Price',
    stock: 'Stock',
    stockHint: 'Empty means unlimited, for good.',
    most: 'Most in one order',
    commission: 'Commission (%)',
    game: 'Game',
    lowStock: 'Low-stock alert at',
    onSale: 'On sale',
    soldOut: 'Sold out',
    withdrawn: 'Withdrawn',
  },
  zh: {
    title: '商品',
    product: '商品',
    create: '新建商品',
    none: '还没有商品。新建一个即可开始销售。',
    sku: 'SKU',
    skuHint: '下单时用它指定商品。SKU 和类型创建后不可修改。',
    taken: (name) => `${name} 已存在。请直接编辑，或换一个名称。`,
    name: '名称',
    price: '价格',
    stock: '库存',
    stockHint: '留空表示不限库存，之后不可更改。',
    most: '每单限购',
    commission: '平台抽成（%）',
    game: '游戏',
    lowStock: '库存预警值',
    onSale: '在售',
    soldOut: '已售罄',
    withdrawn: '已下架',
  },
});
const t = productWords;

/** A PUT replaces what is there, so a form for something new first makes sure that nothing is. */
export async function requireAbsent(url: string, name: string): Promise<void> {
  try {
    await call('GET', url);
  } catch (error) {
    if (error instanceof Problem && error.status === 404) return;
    throw error;
  }
  throw new Problem(t.taken(name), '', 409);
}

export function ProductDialog({ product, onClose }: { product?: Product; onClose: () => void }): JSX.Element {
  const [kind, setKind] = useState<Kind>(product?.kind ?? 'keys');
  const submit = async (values: Values): Promise<Written> => {
    const sku = product?.sku ?? values.text('sku') ?? '';
    const url = path`admin/v1/products/${sku}`;
    const body = {
      kind,
      name: values.text('name'),
      price: values.money('price'),
      initial_stock: values.number('stock'),
      max_quantity: values.number('most'),
      low_stock: values.number('low'),
      commission_bps: values.number('commission', 2) ?? (kind === 'service' ? 0 : product?.commission_bps),
      game: values.text('game'),
    };
    if (!product) await requireAbsent(url, sku);
    const written = await write('PUT', url, { body });
    location.hash = link(['products', sku]);
    return written;
  };
  return (
    <ActionDialog
      title={product ? `${words.edit} ${product.sku}` : t.create}
      confirm={words.save}
      submit={submit}
      onClose={onClose}
    >
      <Field label={t.name} name="name" defaultValue={product?.name} required />
      {!product && <Field label={t.sku} hint={t.skuHint} name="sku" required />}
      <div class="pairs">
        {!product && <Choice label={words.kind} options={kindNames} value={kind} onChoose={setKind} />}
        <Field label={t.price} name="price" inputMode="decimal" defaultValue={scaledText(product?.price)} required />
        <Field
          label={t.most}
          name="most"
          inputMode="numeric"
          defaultValue={String(product?.max_quantity ?? 10)}
          required
        />
        <Field
          label={t.lowStock}
          name="low"
          inputMode="numeric"
          placeholder={words.optional}
          defaultValue={scaledText(product?.low_stock, 0)}
        />
        {kind === 'service' && (
          <Field
            label={t.commission}
            name="commission"
            inputMode="decimal"
            defaultValue={scaledText(product?.commission_bps, 2)}
          />
        )}
        {(kind === 'service' || product?.game) && (
          <Field label={t.game} name="game" placeholder={words.optional} defaultValue={product?.game ?? ''} />
        )}
      </div>
      {!product && kind !== 'keys' && <Field label={t.stock} hint={t.stockHint} name="stock" inputMode="numeric" />}
    </ActionDialog>
  );
}

export const stockOf = ({ stock }: Product): string => (stock === null ? words.unlimited : count(stock));

export function SaleBadge({ product }: { product: Product }): JSX.Element {
  if (!product.on_sale) return <Badge>{t.withdrawn}</Badge>;
  return product.stock === 0 ? <Badge tone="warn">{t.soldOut}</Badge> : <Badge tone="good">{t.onSale}</Badge>;
}

const COLUMNS: Column<Product>[] = [
  [
    t.product,
    ({ sku, name }) => (
      <>
        <a href={link(['products', sku])}>{name}</a>
        <Aside>{sku}</Aside>
      </>
    ),
  ],
  [words.kind, ({ kind }) => kindNames[kind]],
  [t.price, (product) => price(product.price), 'number'],
  [t.stock, stockOf, 'number'],
  [words.status, (product) => <SaleBadge product={product} />],
];

export function Products(): JSX.Element {
  const create = (
    <Opener label={t.create} look="primary">
      {(close) => <ProductDialog onClose={close} />}
    </Opener>
  );
  return (
    <View title={t.title} tools={create}>
      <Card>
        <PagedTable url="admin/v1/products" columns={COLUMNS} empty={t.none} keyOf={({ sku }) => sku} />
      </Card>
    </View>
  );
}
