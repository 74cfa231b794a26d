// The choice that a repeated purchase becomes.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messages } from '../shared/language';
import { link } from '../shared/route';
import { Dialog } from '../shared/widgets';
import { OrderLine } from './order-list';
import type { Stop } from './purchase';

const t = messages({
  en: {
    duplicate: 'You have already ordered this',
    duplicateWhy: 'No second order was made. Is this the one you meant?',
    see: 'See that order',
    another: 'Buy another',
    close: 'Not now',
  },
  zh: {
    duplicate: '您已经下过这一单',
    duplicateWhy: '没有重复下单。您要找的是这一单吗？',
    see: '查看该订单',
    another: '再买一单',
    close: '暂不购买',
  },
});

// The dialog may open under the pointer between two clicks, and the second must not buy another.
const DOUBLE_CLICK_MS = 700;

export function Duplicate(props: {
  stop: Extract<Stop, { kind: 'duplicate' }>;
  onAnother?: () => void;
  onClose: () => void;
}): JSX.Element {
  const { orderNo, order } = props.stop;
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  }, []);
  const see = (): void => location.replace(link(orderNo ? ['orders', orderNo] : ['orders']));
  return (
    <Dialog title={t.duplicate} onClose={props.onClose}>
      <p class="muted">{t.duplicateWhy}</p>
      {order && (
        <div class="line inset">
          <OrderLine order={order} />
        </div>
      )}
      <button type="button" class="button primary" onClick={see}>
        {t.see}
      </button>
      <div class="halves">
        <button type="button" class="button" disabled={!isSettled || !props.onAnother} onClick={props.onAnother}>
          {t.another}
        </button>
        <button type="button" class="button" onClick={props.onClose}>
          {t.close}
        </button>
      </div>
    </Dialog>
  );
}
