// The replies that several views read. openapi.yaml describes them in full.
import type { Kind, Status } from '../../shared/orders';

export type Page<Row> = { data: Row[]; next_cursor: string | null };

export type NodeStatus = {
  service: 'shop' | 'gateway';
  version: string;
  currency: string;
  database: { kind: 'sqlite' | 'mysql'; read_ms: number; queued_writes: number };
  redis: { up: boolean; last_failure: string | null } | null;
};

export type Order = {
  order_no: string;
  request_no: string;
  user_id: string;
  status: Status;
  kind: Kind;
  items: { sku: string; quantity: number; unit_price: number }[];
  amount: number;
  discount: number;
  currency: string;
  provider_id: string | null;
  created_at: string;
  pay_by: string;
  coupon?: string;
  failure?: 'reported' | 'declined' | 'not_accepted';
  metadata?: object;
};

export type Payment = {
  channel: string;
  transaction_id: string;
  amount: number;
  currency: string;
  result: 'applied' | 'refund_due' | 'mismatch';
  created_at: string;
};

export type Refund = { refund_no: string; amount: number; status: 'pending' | 'succeeded' | 'failed' };

export type OrderInFull = Order & {
  paid_at: string | null;
  left_to_refund: number;
  keys: string[];
  payments: Payment[];
  refunds: Refund[];
};

export type Product = {
  sku: string;
  name: string;
  kind: Kind;
  price: number;
  stock: number | null;
  max_quantity: number;
  commission_bps: number;
  game: string | null;
  low_stock: number | null;
  on_sale: boolean;
};

export type Cause = 'user' | 'retry' | 'channel' | 'script';
export type Layer = 'limits' | 'claim' | 'lock' | 'database' | 'callback_log';

export type Interception = {
  id: string;
  user_id: string | null;
  address: string | null;
  order_no: string | null;
  route: string;
  reason: string;
  layer: Layer;
  cause: Cause;
  count: number;
  created_at: string;
};

export type Alert = {
  id: string;
  kind: string;
  user_id: string | null;
  order_no: string | null;
  detail: string;
  created_at: string;
};

export type Action = {
  id: string;
  action: string;
  actor: string | null;
  address: string | null;
  order_no: string | null;
  created_at: string;
};

export type Delivery = {
  receiver: string;
  status: 'waiting' | 'sent' | 'retrying' | 'discarded';
  attempts?: number;
  last_error?: string | null;
};

export type ShopEvent = { id: string; type: string; timestamp: string; data: { order_no?: string | null } };
export type DeliveredEvent = ShopEvent & { deliveries: Delivery[] };

export type Receiver = {
  name: string;
  kind: 'webhook' | 'amqp';
  status: 'ok' | 'failing' | 'removed';
  unsent: number;
  retrying: number;
  last_sent_at: string | null;
  last_error: string | null;
};
