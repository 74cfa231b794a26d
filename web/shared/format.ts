import { locale } from './language';

const moneyFormat = (currency: string): Intl.NumberFormat =>
  new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay: 'narrowSymbol' });

/** How many decimals the currency has: 2 for CNY, 0 for JPY. */
export const decimalsOf = (currency: string): number =>
  moneyFormat(currency).resolvedOptions().maximumFractionDigits ?? 2;

/** 1990 and CNY give ¥19.90. */
export const money = (minorUnits: number, currency: string): string =>
  moneyFormat(currency).format(minorUnits / 10 ** decimalsOf(currency));

export const count = (value: number): string => value.toLocaleString(locale);

const TIME = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

/** An RFC 3339 time, in the reader's zone. */
export const dateTime = (time: string): string => TIME.format(new Date(time));

/** 90,000 ms gives 01:30, and an hour more 1:01:30. */
export function clock(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const hours = Math.floor(seconds / 3600);
  const rest = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => String(part).padStart(2, '0'));
  return (hours ? [hours, ...rest] : rest).join(':');
}
