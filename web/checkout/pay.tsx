// Paying for an order that is pending, or cancelling it.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { clock, money } from '../shared/format';
import { messages } from '../shared/language';
import { link } from '../shared/route';
import { Dialog, Loading, Notice } from '../shared/widgets';
import { call, type Order, serverTime, type WayToPay } from './api';
import { useAction } from './loading';
import { QrCode } from './pictures';
import { useVisit } from './visit';

const t = messages({
  en: {
    title: 'Pay for your order',
    timeLeft: 'Time left to pay',
    ways: {
      wechat: 'Pay with WeChat Pay',
      alipay: 'Pay with Alipay',
      alipay_qr: 'Pay with Alipay',
      pay_url: 'Go to payment',
      practice: 'Pay at the practice cashier',
    } satisfies Record<WayToPay, string>,
    scan: { wechat: 'Scan with WeChat to pay', alipay: 'Scan with Alipay to pay' },
    updates: 'This page updates by itself once you have paid.',
    otherDevice: 'WeChat must scan it with a camera: use a second phone.',
    maybePaid: 'Waiting for your payment to be confirmed. If you have paid, do not pay again.',
    noWay: 'Pay as the shop has told you, and give the order number.',
    cancel: 'Cancel order',
    cancelAsk: 'Cancel this order?',
    cancelWhy: 'Its items and coupon are released. A payment that still arrives is refunded.',
    cancelYes: 'Yes, cancel it',
    keep: 'Keep it',
    cashier: 'Practice cashier',
    cashierWhy: 'It stands in for WeChat Pay or Alipay. No money moves.',
    payAmount: (amount: string) => `Pay ${amount}`,
    back: 'Back',
  },
  zh: {
    title: '订单待支付',
    timeLeft: '剩余支付时间',
    ways: {
      wechat: '微信支付',
      alipay: '支付宝支付',
      alipay_qr: '支付宝支付',
      pay_url: '去支付',
      practice: '去模拟收银台支付',
    },
    scan: { wechat: '请使用微信扫码支付', alipay: '请使用支付宝扫码支付' },
    updates: '支付完成后，本页会自动更新。',
    otherDevice: '此二维码需用摄像头扫描，请使用另一部手机。',
    maybePaid: '正在等待支付结果。如已付款，请勿重复支付。',
    noWay: '请按商家说明付款，并备注订单号。',
    cancel: '取消订单',
    cancelAsk: '确定取消这个订单吗？',
    cancelWhy: '商品和优惠券将被释放；如果之后仍收到付款，会自动退款。',
    cancelYes: '确定取消',
    keep: '保留订单',
    cashier: '模拟收银台',
    cashierWhy: '用来代替微信支付或支付宝，不会产生真实扣款。',
    payAmount: (amount) => `支付 ${amount}`,
    back: '返回',
  },
});

type Code = { channel: 'wechat' | 'alipay'; text: string; expiresAt: number };
type Attempt = { expires_at: string; pay: { qr_code: string; url: string } };

const isPhone = (): boolean => /Mobi|Android/.test(navigator.userAgent);

function useServerTime(): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 1000);
    return () => clearInterval(timer);
  }, []);
  return serverTime();
}

interface AskProps {
  title: string;
  why: string;
  yes: string;
  no: string;
  onYes: () => void;
  onClose: () => void;
}

function Ask({ title, why, yes, no, onYes, onClose }: AskProps): JSX.Element {
  const agree = (): void => {
    onClose();
    onYes();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <p class="muted">{why}</p>
      <div class="halves">
        <button type="button" class="button" onClick={onClose}>
          {no}
        </button>
        <button type="button" class="button primary" onClick={agree}>
          {yes}
        </button>
      </div>
    </Dialog>
  );
}

/** `mayBePaid`: the buyer is back from a cashier, which proves nothing until its notice arrives. */
export function Pay(props: { order: Order; mayBePaid: boolean; onChange: () => void }): JSX.Element {
  const { order, mayBePaid, onChange } = props;
  const { shop } = useVisit();
  const { run, isBusy, trouble } = useAction();
  const [code, setCode] = useState<Code>();
  const [asking, setAsking] = useState<'cancel' | 'practice'>();
  const time = useServerTime();
  const amount = money(order.amount, order.currency);
  const timeLeft = Date.parse(order.pay_by) - time;

  // A refusal may mean that the order has just been paid, so it is read again either way.
  const post = <Data,>(path: string[], body?: unknown): Promise<Data> =>
    call<Data>('POST', path, { body }).finally(onChange);
  const attempt = (channel: string, method: string): Promise<Attempt> =>
    post(['orders', order.order_no, 'payments'], { channel, method });
  const showCode = async (channel: Code['channel'], method: string): Promise<void> => {
    const { pay, expires_at } = await attempt(channel, method);
    setCode({ channel, text: pay.qr_code, expiresAt: Date.parse(expires_at) });
  };
  const leaveFor = (url: string): void => {
    // Back from the cashier then leads to a page that waits.
    location.replace(link(['orders', order.order_no], { paid: 'maybe' }));
    location.assign(url);
  };
  const start: Record<WayToPay, () => Promise<void>> = {
    wechat: () => showCode('wechat', 'native'),
    alipay_qr: () => showCode('alipay', 'precreate'),
    alipay: async () => leaveFor((await attempt('alipay', isPhone() ? 'wap' : 'page')).pay.url),
    pay_url: async () => leaveFor(String(shop.pay_url).replaceAll('{order_no}', order.order_no)),
    practice: async () => setAsking('practice'),
  };

  const shown = code && code.expiresAt > time ? code : undefined;
  const ways = shop.pay_with.filter((way) => !shown || !way.startsWith(shown.channel));
  const close = (): void => setAsking(undefined);
  return (
    <div class="card stack centred">
      <div class="stack tight">
        <h1>{t.title}</h1>
        <p class="amount">{amount}</p>
        <p class="muted">
          {t.timeLeft}{' '}
          <strong class="countdown" role="timer">
            {clock(timeLeft)}
          </strong>
        </p>
      </div>
      {mayBePaid && <Loading>{t.maybePaid}</Loading>}
      {shown && timeLeft > 0 && (
        <div class="stack tight">
          <QrCode text={shown.text} label={t.scan[shown.channel]} />
          <strong>{t.scan[shown.channel]}</strong>
          {shown.channel === 'wechat' && isPhone() && <p class="muted small">{t.otherDevice}</p>}
          <p class="muted small">{t.updates}</p>
        </div>
      )}
      {shop.pay_with.length === 0 && (
        <Notice>
          {t.noWay} {t.updates}
        </Notice>
      )}
      {trouble}
      {ways.map((way, index) => (
        <button
          key={way}
          type="button"
          class={index === 0 && !shown && !mayBePaid ? 'button large primary' : 'button large'}
          disabled={isBusy || timeLeft <= 0}
          onClick={() => run(start[way])}
        >
          {t.ways[way]}
        </button>
      ))}
      <button type="button" class="button quiet" disabled={isBusy} onClick={() => setAsking('cancel')}>
        {t.cancel}
      </button>
      {asking === 'cancel' && (
        <Ask
          title={t.cancelAsk}
          why={t.cancelWhy}
          yes={t.cancelYes}
          no={t.keep}
          onYes={() => run(() => post(['orders', order.order_no, 'cancel']))}
          onClose={close}
        />
      )}
      {asking === 'practice' && (
        <Ask
          title={t.cashier}
          why={t.cashierWhy}
          yes={t.payAmount(amount)}
          no={t.back}
          onYes={() => run(() => post(['demo', 'cashier', order.order_no]))}
          onClose={close}
        />
      )}
    </div>
  );
}
