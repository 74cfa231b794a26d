// Form fields, and the reading of what was typed into them.
import type { ComponentChildren, InputHTMLAttributes, JSX } from 'preact';
import { useId } from 'preact/hooks';
import { decimalsOf } from '../../shared/format';
import { messages } from '../../shared/language';
import { Problem } from './api';
import { currency } from './parts';

const t = messages({
  en: {
    notANumber: (label: string, decimals: number) =>
      decimals ? `${label}: enter a number with at most ${decimals} decimals` : `${label}: enter a whole number`,
  },
  zh: {
    notANumber: (label, decimals) =>
      decimals ? `${label}：请输入最多 ${decimals} 位小数的数字` : `${label}：请输入整数`,
  },
});

/** "19.9" with 2 decimals gives 1990, with no floating point on the way. Full-width digits count too. */
export function parseScaled(typed: string, decimals: number): number | undefined {
  const text = typed.normalize('NFKC').replace('。', '.').trim();
  const [, whole, fraction = ''] = /^(-?\d{1,13})(?:\.(\d*))?$/.exec(text) ?? [];
  return whole && fraction.length <= decimals ? Number(whole + fraction.padEnd(decimals, '0')) : undefined;
}

export const scaledText = (value: number | null | undefined, decimals = decimalsOf(currency())): string =>
  value == null ? '' : (value / 10 ** decimals).toFixed(decimals);

/** An empty field reads as undefined, and so stays out of a JSON body. */
export class Values {
  constructor(private readonly form: HTMLFormElement) {}

  private control(name: string): HTMLInputElement | null {
    return this.form.elements.namedItem(name) as HTMLInputElement | null;
  }

  untrimmed(name: string): string {
    return this.control(name)?.value ?? '';
  }

  text(name: string): string | undefined {
    return this.untrimmed(name).trim() || undefined;
  }

  number(name: string, decimals = 0): number | undefined {
    const text = this.text(name);
    const value = text === undefined ? undefined : parseScaled(text, decimals);
    if (text === undefined || value !== undefined) return value;
    throw new Problem(t.notANumber(this.control(name)?.labels?.[0]?.textContent ?? name, decimals), '', 400);
  }

  money(name: string): number | undefined {
    return this.number(name, decimalsOf(currency()));
  }

  /** Typed in the reader's zone. */
  time(name: string): string | undefined {
    const text = this.text(name);
    return text && new Date(text).toISOString();
  }
}

/** For the value of a `datetime-local` field. */
export function localTime(time: string | number): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

type Labelled = { label: string; hint?: string };
type Ties = { id: string; 'aria-describedby'?: string };

export function Control(props: Labelled & { children: (ties: Ties) => ComponentChildren }): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      {props.children({ id, 'aria-describedby': props.hint && `${id}-hint` })}
      {props.hint && (
        <span id={`${id}-hint`} class="muted small hint">
          {props.hint}
        </span>
      )}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & InputHTMLAttributes<HTMLInputElement>): JSX.Element {
  return (
    <Control label={label} hint={hint}>
      {(ties) => <input autocomplete="off" {...ties} {...input} />}
    </Control>
  );
}

type ChoiceProps<Value> = Labelled & {
  options: Record<string, string>;
  value: Value;
  onChoose: (value: Value) => void;
};

export function Choice<Value extends string>(props: ChoiceProps<Value>): JSX.Element {
  return (
    <Control label={props.label} hint={props.hint}>
      {(ties) => (
        <select {...ties} value={props.value} onChange={(event) => props.onChoose(event.currentTarget.value as Value)}>
          {Object.entries(props.options).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Control>
  );
}
