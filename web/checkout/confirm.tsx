// Confirming: quantity, coupon and provider, the total, and the button that must work once.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { money } from '../shared/format';
import { messages } from '../shared/language';
import { link } from '../shared/route';
import { Notice } from '../shared/widgets';
import { call, type NewOrder, type Product, problemIn } from './api';
import { Duplicate } from './duplicate';
import { Pending, Trouble, useLoad } from './loading';
import { ProductHead, readProduct } from './products';
import { type Purchase, usePurchase } from './purchase';
import { Steps } from './steps';
import { useVisit } from './visit';

const t = messages({
  en: {
    title: 'Confirm your order',
    quantity: 'Quantity',
    fewer: 'One fewer',
    more: 'One more',
    range: (most: number) => (most > 0 ? `Up to ${most} in one order` : 'Sold out'),
    coupon: 'Coupon',
    optional: 'Optional',
    demoCoupon: 'Try WELCOME',
    provider: 'Provider',
    anyProvider: 'Leave empty for anyone who is free',
    note: 'Note to the shop',
    noteHint: 'Your address, account or contact',
    subtotal: 'Subtotal',
    discount: 'Discount',
    total: 'Total',
    place: 'Place order',
    placing: 'Placing your order…',
    unknown: 'We have not heard whether your order went through. Press the button again: you will not get two.',
  },
  zh: {
    title: '确认订单',
    quantity: '数量',
    fewer: '减少一件',
    more: '增加一件',
    range: (most) => (most > 0 ? `每单最多 ${most} 件` : '已售罄'),
    coupon: '优惠券',
    optional: '选填',
    demoCoupon: '试试 WELCOME',
    provider: '指定服务者',
    anyProvider: '不填则由空闲的服务者接单',
    note: '备注',
    noteHint: '收货地址、账号或联系方式',
    subtotal: '商品金额',
    discount: '优惠',
    total: '合计',
    place: '提交订单',
    placing: '正在提交…',
    unknown: '暂时无法确认订单是否已提交。请再点一次，不会重复下单。',
  },
});

const TYPING_PAUSE_MS = 400;

type Quote = { discount?: number; error?: unknown };

/** What the coupon takes off; nothing, while that is being asked. A new `product` asks again. */
function useQuote(order: NewOrder | undefined, product: Product): Quote {
  const question = order?.coupon ? JSON.stringify([order.items, order.coupon, product.price]) : '';
  const [answer, setAnswer] = useState<Quote & { question?: string }>({});
  useEffect(() => {
    if (!question) return undefined;
    let isCurrent = true;
    const take = (quote: Quote): void => void (isCurrent && setAnswer({ ...quote, question }));
    const timer = setTimeout(
      () => call<Quote>('POST', ['quotes'], { body: order }).then(take, (error) => take({ error })),
      TYPING_PAUSE_MS,
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [question, product]);
  if (!question) return { discount: 0 };
  return answer.question === question ? answer : {};
}

function Quantity(props: { text: string; most: number; onChange: (text: string) => void }): JSX.Element {
  const { text, most, onChange } = props;
  const quantity = Math.trunc(Number(text)) || 0;
  const step = (by: number) => () => onChange(String(Math.max(1, Math.min(quantity + by, most))));
  return (
    <div class="row spread">
      <div>
        <label class="field" for="quantity">
          {t.quantity}
        </label>
        <p class="muted small">{t.range(most)}</p>
      </div>
      <div class="stepper">
        <button type="button" class="button" aria-label={t.fewer} disabled={quantity <= 1} onClick={step(-1)}>
          −
        </button>
        <input
          id="quantity"
          type="number"
          inputMode="numeric"
          required
          min={1}
          max={most}
          value={text}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
        <button type="button" class="button" aria-label={t.more} disabled={quantity >= most} onClick={step(1)}>
          +
        </button>
      </div>
    </div>
  );
}

function TextField(props: {
  label: string;
  hint: string;
  value: string;
  onChange: (text: string) => void;
}): JSX.Element {
  return (
    <label class="field">
      {props.label}
      <input
        value={props.value}
        placeholder={props.hint}
        maxLength={500}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export function Totals(props: { subtotal: number; discount: number; currency: string }): JSX.Element {
  const { subtotal, discount, currency } = props;
  return (
    <dl class="facts totals">
      {discount > 0 && (
        <>
          <dt>{t.subtotal}</dt>
          <dd class="number">{money(subtotal, currency)}</dd>
          <dt>{t.discount}</dt>
          <dd class="number">−{money(discount, currency)}</dd>
        </>
      )}
      <dt>{t.total}</dt>
      <dd class="number price">{money(subtotal - discount, currency)}</dd>
    </dl>
  );
}

function Form(props: {
  product: Product;
  query: URLSearchParams;
  purchase: Purchase;
  reload: () => void;
}): JSX.Element {
  const { product, query, purchase, reload } = props;
  const { shop } = useVisit();
  const [quantityText, setQuantity] = useState(query.get('quantity') ?? '1');
  const [coupon, setCoupon] = useState(query.get('coupon') ?? '');
  const [provider, setProvider] = useState(query.get('provider') ?? '');
  const [note, setNote] = useState('');
  // All but the note, which is private, is kept in the address for a reload. Safari throws if that changes too often.
  useEffect(() => {
    const address = link(['buy', product.sku], { quantity: quantityText, coupon, provider });
    const isStillHere = (): boolean => location.hash.startsWith(link(['buy', product.sku]));
    const timer = setTimeout(() => isStillHere() && history.replaceState(null, '', address), purchase.isBusy ? 0 : 300);
    return () => clearTimeout(timer);
  }, [product.sku, quantityText, coupon, provider, purchase.isBusy]);

  const quantity = Number(quantityText);
  const isService = product.kind === 'service';
  const wanted: NewOrder | undefined =
    Number.isInteger(quantity) && quantity > 0
      ? {
          items: [{ sku: product.sku, quantity }],
          coupon: coupon.trim() || undefined,
          provider_id: (isService && provider.trim()) || undefined,
          metadata: note.trim() ? { note: note.trim() } : undefined,
        }
      : undefined;
  const { discount, error } = useQuote(wanted, product);
  const subtotal = wanted ? product.price * quantity : 0;
  const order = wanted && discount !== undefined ? { ...wanted, expected_amount: subtotal - discount } : undefined;

  const { stop, isBusy } = purchase;
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    if (order) purchase.submit(order);
  };
  return (
    <form class="card stack" onSubmit={onSubmit}>
      <div class="line">
        <ProductHead product={product} />
      </div>
      <fieldset class="stack ruled" disabled={isBusy}>
        <Quantity text={quantityText} most={product.available} onChange={setQuantity} />
        {isService && <TextField label={t.provider} hint={t.anyProvider} value={provider} onChange={setProvider} />}
        <TextField
          label={t.coupon}
          hint={shop.pay_with.includes('practice') ? t.demoCoupon : t.optional}
          value={coupon}
          onChange={setCoupon}
        />
        {product.kind !== 'keys' && <TextField label={t.note} hint={t.noteHint} value={note} onChange={setNote} />}
      </fieldset>
      <Totals subtotal={subtotal} discount={discount ?? 0} currency={shop.currency} />
      {error ? (
        <Trouble problem={problemIn(error)} onRetry={reload} />
      ) : (
        stop?.kind === 'refused' && <Trouble problem={stop.problem} />
      )}
      {stop?.kind === 'unknown' && <Notice tone="warn">{t.unknown}</Notice>}
      {stop?.kind === 'unknown' && stop.problem?.code === 'unauthorized' && <Trouble problem={stop.problem} />}
      <button
        type="submit"
        class="button primary large"
        aria-busy={isBusy}
        disabled={isBusy || discount === undefined || product.available === 0}
      >
        {isBusy ? t.placing : t.place}
      </button>
      {stop?.kind === 'duplicate' && (
        <Duplicate
          stop={stop}
          onAnother={order && (() => purchase.submitAnother({ ...order, repeat_of: stop.orderNo }))}
          onClose={purchase.dismiss}
        />
      )}
    </form>
  );
}

export function Confirm({ sku, query }: { sku: string; query: URLSearchParams }): JSX.Element {
  const product = useLoad(() => readProduct(sku));
  const purchase = usePurchase(sku, query.has('anew'), product.reload);
  // A reload, or a return to this entry of the history, is not a new choice.
  useLayoutEffect(() => {
    if (query.has('anew')) history.replaceState(null, '', link(['buy', sku]));
  }, []);
  return (
    <section class="stack narrow">
      <Steps at="confirm" />
      <h1>{t.title}</h1>
      {product.data ? (
        <Form product={product.data} query={query} purchase={purchase} reload={product.reload} />
      ) : (
        <Pending loaded={product} />
      )}
    </section>
  );
}
