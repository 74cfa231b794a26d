import type { JSX } from 'preact';
import { messages } from '../shared/language';

const STEPS = ['choose', 'confirm', 'pay', 'result'] as const;
type Step = (typeof STEPS)[number];

const t = messages<Record<Step, string>>({
  en: { choose: 'Choose', confirm: 'Confirm', pay: 'Pay', result: 'Done' },
  zh: { choose: '选择', confirm: '确认', pay: '支付', result: '完成' },
});

export function Steps({ at }: { at: Step }): JSX.Element {
  return (
    <ol class="steps small">
      {STEPS.map((step, index) => (
        <li key={step} class={index <= STEPS.indexOf(at) ? 'reached' : ''} aria-current={step === at && 'step'}>
          {t[step]}
        </li>
      ))}
    </ol>
  );
}
