import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { decimalsOf, money } from '../../shared/format';
import { messages } from '../../shared/language';
import { ActionButton, ActionDialog, Opener } from '../kit/actions';
import { Problem, path, post } from '../kit/api';
import { Field, parseScaled, scaledText } from '../kit/fields';
import type { OrderInFull } from '../kit/types';

const t = messages({
  en: {
    refund: 'Refund',
    refundSum: (amount: string) => `Refund ${amount}`,
    refundAmount: 'Amount to refund',
    refundLead: (buyer: string) => `The money goes back to ${buyer} the way that it came. This cannot be undone.`,
    left: (amount: string) => `${amount} is left to refund.`,
    cancel: 'Cancel order',
    cancelLead: 'Its stock and coupon are freed. A payment that still arrives is refunded.',
    complete: 'Mark completed',
    completeGoods: 'The goods are recorded as delivered.',
    completeBooking: (provider: string) => `The booking is recorded as served, and ${provider} earns their share.`,
    fail: 'Cannot fulfil',
    failLead: (amount: string) => `The order is called off, its stock is freed, and ${amount} goes back to the buyer.`,
    reassign: 'Reassign',
    reassignLead: 'The booking goes to this provider, who earns from it once it is completed.',
    provider: 'Provider id',
    replace: 'Replace',
    replaceTitle: 'Replace this card key',
    replaceLead: (end: string) =>
      `The key that ends in ${end} is recorded as dead, and the buyer gets another from the stock at no charge.`,
  },
  zh: {
    refund: '退款',
    refundSum: (amount) => `退款 ${amount}`,
    refundAmount: '退款金额',
    refundLead: (buyer) => `款项将原路退回给 ${buyer}，此操作不可撤销。`,
    left: (amount) => `最多可退 ${amount}。`,
    cancel: '取消订单',
    cancelLead: '库存和优惠券将被释放。之后到达的付款会自动退回。',
    complete: '标记为已完成',
    completeGoods: '商品将记为已交付。',
    completeBooking: (provider) => `服务将记为已完成，并向 ${provider} 结算收入。`,
    fail: '无法履约',
    failLead: (amount) => `订单将终止并释放库存，${amount} 将退回给买家。`,
    reassign: '改派',
    reassignLead: '订单将改派给这位服务者，完成后收入归其所有。',
    provider: '服务者 ID',
    replace: '换卡',
    replaceTitle: '更换这条卡密',
    replaceLead: (end) => `以 ${end} 结尾的卡密将记为失效，并从库存中免费补发一条。`,
  },
});

type Props = { order: OrderInFull };

// The confirming button says the sum, so that a slip of the decimal point is seen.
function RefundDialog({ order, onClose }: Props & { onClose: () => void }): JSX.Element {
  const decimals = decimalsOf(order.currency);
  const [typed, setTyped] = useState(scaledText(order.left_to_refund, decimals));
  const amount = parseScaled(typed, decimals);
  // The server counts in minor units, and the operator does not.
  const inMoney = (error: Error): never => {
    const left = error instanceof Problem && /(\d+) is left to refund/.exec(error.detail)?.[1];
    throw left ? new Problem(error.message, t.left(money(Number(left), order.currency)), 409) : error;
  };
  return (
    <ActionDialog
      title={t.refund}
      confirm={amount ? t.refundSum(money(amount, order.currency)) : t.refund}
      isGrave
      submit={(values) =>
        post(path`v1/orders/${order.order_no}/refunds`, { amount: values.number('amount', decimals) }).catch(inMoney)
      }
      onClose={onClose}
    >
      <p>{t.refundLead(order.user_id)}</p>
      <Field
        label={t.refundAmount}
        hint={t.left(money(order.left_to_refund, order.currency))}
        name="amount"
        inputMode="decimal"
        required
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
    </ActionDialog>
  );
}

export function OrderActions({ order }: Props): JSX.Element {
  const { order_no, status, kind, provider_id, left_to_refund } = order;
  const url = path`v1/orders/${order_no}`;
  const isOpen =
    (status === 'paid' || status === 'accepted') && !order.failure && (left_to_refund > 0 || order.amount === 0);
  const isBooking = kind === 'service';
  return (
    <>
      {status === 'pending' && (
        <ActionButton label={t.cancel} look="" isGrave submit={() => post(`${url}/cancel`)}>
          <p>{t.cancelLead}</p>
        </ActionButton>
      )}
      {isOpen && (!isBooking || status === 'accepted') && (
        <ActionButton label={t.complete} look="" submit={() => post(`${url}/complete`, { provider_id })}>
          <p>{provider_id ? t.completeBooking(provider_id) : t.completeGoods}</p>
        </ActionButton>
      )}
      {isOpen && isBooking && (
        <ActionButton
          label={t.reassign}
          look=""
          submit={(values) => post(`admin/${url}/reassign`, { provider_id: values.text('provider') })}
        >
          <p>{t.reassignLead}</p>
          <Field label={t.provider} name="provider" required />
        </ActionButton>
      )}
      {isOpen && (
        <ActionButton label={t.fail} look="" isGrave submit={() => post(`${url}/fail`)}>
          <p>{t.failLead(money(left_to_refund, order.currency))}</p>
        </ActionButton>
      )}
      {left_to_refund > 0 && (
        <Opener label={t.refund} look="danger">
          {(close) => <RefundDialog order={order} onClose={close} />}
        </Opener>
      )}
    </>
  );
}

export function ReplaceKey({ order, cardKey }: Props & { cardKey: string }): JSX.Element {
  return (
    <ActionButton
      label={t.replace}
      title={t.replaceTitle}
      submit={() => post(path`admin/v1/orders/${order.order_no}/replace-key`, { key: cardKey })}
    >
      <p>{t.replaceLead(cardKey.slice(-4))}</p>
    </ActionButton>
  );
}
