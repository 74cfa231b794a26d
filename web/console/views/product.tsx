import type { JSX } from 'preact';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { kindNames } from '../../shared/orders';
import { ActionButton, Opener, save } from '../kit/actions';
import { ask, path, post, type Written, write } from '../kit/api';
import { Field } from '../kit/fields';
import { Loaded, useLoad } from '../kit/loading';
import { Card, Facts, price, State, type States, Time, View, words } from '../kit/parts';
import { type Column, PagedTable } from '../kit/table';
import type { Product } from '../kit/types';
import { KeyImport } from './key-import';
import { ProductDialog, productWords, SaleBadge, stockOf } from './products';

const t = messages({
  en: {
    withdraw: 'Take off sale',
    withdrawLead: 'No new order can hold it. Open orders can still be paid.',
    restore: 'Put on sale',
    restoreLead: 'Buyers can order it again.',
    adjust: 'Change stock',
    units: 'Units to add',
    unitsHint: 'A negative number takes free units away.',
    batches: 'Imported batches',
    noBatches: 'No card keys have been imported yet.',
    size: 'Keys',
    sold: 'Sold',
    unsold: 'Export unsold',
    soldKeys: 'Export sold',
    exportLead: 'The file holds the card keys in the clear. Keep it as you would keep cash.',
    recall: 'Withdraw',
    recallTitle: 'Withdraw this batch',
    recallLead: (keys: string) => `Its ${keys} unsold keys are deleted for good. Sold keys stay with their orders.`,
    states: {
      loading: ['Importing', 'info'],
      on_sale: ['On sale', 'good'],
      sold_out: ['Sold out', 'plain'],
      withdrawn: ['Withdrawn', 'plain'],
    } as States<Batch['state']>,
  },
  zh: {
    withdraw: '下架',
    withdrawLead: '下架后不能再下单，已有的订单仍可支付。',
    restore: '上架',
    restoreLead: '买家将可以重新下单。',
    adjust: '调整库存',
    units: '增加数量',
    unitsHint: '填负数可扣减可售库存。',
    batches: '导入批次',
    noBatches: '还没有导入过卡密。',
    size: '卡密数',
    sold: '已售',
    unsold: '导出未售',
    soldKeys: '导出已售',
    exportLead: '文件中是明文卡密，请像现金一样妥善保管。',
    recall: '撤回',
    recallTitle: '撤回这个批次',
    recallLead: (keys) => `其中 ${keys} 条未售卡密将被永久删除，已售出的不受影响。`,
    states: {
      loading: ['导入中', 'info'],
      on_sale: ['在售', 'good'],
      sold_out: ['已售罄', 'plain'],
      withdrawn: ['已撤回', 'plain'],
    },
  },
});

type Batch = {
  batch_id: string;
  state: 'loading' | 'on_sale' | 'sold_out' | 'withdrawn';
  size: number;
  sold: number;
  created_at: string;
};
type Props = { product: Product };

const COLUMNS: Column<Batch>[] = [
  [words.time, (batch) => <Time at={batch.created_at} />],
  [t.size, (batch) => count(batch.size), 'number'],
  [t.sold, (batch) => count(batch.sold), 'number'],
  [words.status, (batch) => <State is={t.states[batch.state]} />],
  [
    '',
    ({ batch_id, state, size, sold }) =>
      state === 'on_sale' && (
        <ActionButton
          label={t.recall}
          title={t.recallTitle}
          isGrave
          submit={() => post(path`admin/v1/key-batches/${batch_id}/withdraw`)}
        >
          <p>{t.recallLead(count(size - sold))}</p>
        </ActionButton>
      ),
  ],
];

function Batches({ sku }: { sku: string }): JSX.Element {
  const exports = [
    ['unsold', t.unsold],
    ['sold', t.soldKeys],
  ].map(([state = '', label = '']) => (
    <ActionButton
      key={state}
      label={label}
      submit={() => save(path`admin/v1/products/${sku}/keys?state=${state}&format=csv`, `${sku}-${state}.csv`)}
    >
      <p>{t.exportLead}</p>
    </ActionButton>
  ));
  return (
    <Card title={t.batches} tools={exports}>
      <PagedTable
        url={path`admin/v1/key-batches?sku=${sku}`}
        columns={COLUMNS}
        empty={t.noBatches}
        keyOf={(batch) => batch.batch_id}
      />
    </Card>
  );
}

// With its terms as they are now, since the page may have been open for long.
async function putOnSale(url: string): Promise<Written> {
  const { sku: _sku, stock: _stock, ...terms } = await ask<Props['product']>('GET', url);
  return write('PUT', url, { body: { ...terms, on_sale: true } });
}

function Tools({ product }: Props): JSX.Element {
  const { sku, stock, on_sale } = product;
  const url = path`admin/v1/products/${sku}`;
  return (
    <>
      <Opener label={words.edit} look="">
        {(close) => <ProductDialog product={product} onClose={close} />}
      </Opener>
      {product.kind !== 'keys' && stock !== null && (
        <ActionButton label={t.adjust} look="" submit={(values) => post(`${url}/stock`, { add: values.number('add') })}>
          <Field label={t.units} hint={t.unitsHint} name="add" required />
        </ActionButton>
      )}
      <ActionButton
        key={on_sale}
        label={on_sale ? t.withdraw : t.restore}
        look=""
        submit={() => (on_sale ? post(`${url}/withdraw`) : putOnSale(url))}
      >
        <p>{on_sale ? t.withdrawLead : t.restoreLead}</p>
      </ActionButton>
    </>
  );
}

function Summary({ product }: Props): JSX.Element {
  return (
    <Card>
      <div class="in-line">
        <Facts
          of={[
            [productWords.sku, product.sku],
            [words.kind, kindNames[product.kind]],
            [productWords.price, price(product.price)],
            [productWords.stock, stockOf(product)],
            [productWords.most, count(product.max_quantity)],
            [productWords.commission, product.kind === 'service' && product.commission_bps / 100],
            [productWords.game, product.game],
            [words.status, <SaleBadge key="" product={product} />],
          ]}
        />
      </div>
    </Card>
  );
}

export function ProductView({ id }: { id: string }): JSX.Element {
  const load = useLoad<Product>(path`admin/v1/products/${id}`);
  return (
    <View
      title={load.body?.name ?? id}
      up={[productWords.title, 'products']}
      tools={load.body && <Tools product={load.body} />}
    >
      <Loaded load={load}>
        {(product) => (
          <>
            <Summary product={product} />
            {product.kind === 'keys' && <KeyImport sku={id} />}
            {product.kind === 'keys' && <Batches sku={id} />}
          </>
        )}
      </Loaded>
    </View>
  );
}
