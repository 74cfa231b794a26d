// Daily bills as WeChat Pay and Alipay write them. A row is `{time, transaction, order, yuan, refund?, state?, name?}`.
import iconv from 'iconv-lite';
import { zip } from './zip.mjs';

const WECHAT_COLUMNS =
  `交易时间 公众账号ID 商户号 特约商户号 设备号 微信订单号 商户订单号 用户标识 交易类型 交易状态 付款银行
  货币种类 应结订单金额 代金券金额 微信退款单号 商户退款单号 退款金额 充值券退款金额 退款类型 退款状态 商品名称 商户数据包
  手续费 费率 订单金额 申请退款金额 费率备注`.split(/\s+/);
const ALIPAY_COLUMNS =
  `支付宝交易号 商户订单号 业务类型 商品名称 创建时间 完成时间 门店编号 门店名称 操作员 终端号 对方账户
  订单金额（元） 商家实收（元） 支付宝红包（元） 集分宝（元） 支付宝优惠（元） 商家优惠（元） 券核销金额（元） 券名称
  商家红包消费金额（元） 卡消费金额（元） 退款批次号/请求号 服务费（元） 分润（元） 备注`.split(/\s+/);

export const gbk = (text) => iconv.encode(text, 'gbk');

/** `type` is ALL, SUCCESS or REFUND. */
export function wechatBill(rows, type = 'ALL') {
  const columns = {
    ALL: WECHAT_COLUMNS,
    SUCCESS: WECHAT_COLUMNS.filter((column) => !column.includes('退款')),
    REFUND: WECHAT_COLUMNS.flatMap((column) => (column === '微信退款单号' ? ['退款申请时间', column] : column)),
  }[type];
  const lines = rows.map(({ time, transaction, order, yuan, refund, state = 'SUCCESS', name = '点卡' }) => {
    const cells = {
      交易时间: time,
      退款申请时间: time,
      微信订单号: transaction,
      商户订单号: order,
      交易状态: refund ? 'REFUND' : 'SUCCESS',
      应结订单金额: '0.01',
      商户退款单号: refund ?? '0',
      退款金额: '0.01',
      退款状态: refund && state,
      商品名称: name,
      手续费: '0.00000',
      订单金额: refund ? '0.00' : yuan,
      申请退款金额: refund ? yuan : '0.00',
    };
    return columns.map((column) => `\`${cells[column] ?? ''}`).join(',');
  });
  return `\ufeff${[columns.join(','), ...lines, '总交易单数,应结订单总金额', `\`${rows.length}.0,\`0.0`].join('\r\n')}\r\n`;
}

export function alipayBill(rows) {
  const lines = rows.map(({ time, transaction, order, yuan, refund, name = '点卡' }) => {
    const cells = {
      支付宝交易号: `${transaction}\t`,
      商户订单号: `${order}\t`,
      业务类型: refund ? '退款\t' : '交易\t',
      商品名称: name,
      创建时间: '2025-12-31 12:00:00',
      完成时间: time,
      '订单金额（元）': refund ? `-${yuan}` : yuan,
      '商家实收（元）': '0.01',
      '退款批次号/请求号': `${refund ?? ''}\t`,
      备注: refund && '缺货,退款',
    };
    return ALIPAY_COLUMNS.map((column) => cells[column] ?? '').join(',');
  });
  const refunds = rows.filter((row) => row.refund).length;
  return [
    '#支付宝业务明细查询',
    '#-----业务明细列表-----',
    ALIPAY_COLUMNS.join(','),
    ...lines,
    '#-----业务明细列表结束-----',
    `#交易合计：${rows.length - refunds}笔，商家实收共0.01元`,
    `#退款合计：${refunds}笔，商家实收退款共0.01元`,
    '',
  ].join('\r\n');
}

/** A ZIP of `{name: text}`, with names and contents in GBK. */
export const gbkZip = (files) => zip(files, gbk);
