import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { LanguageSwitch, Notice } from '../../shared/widgets';
import { submitting, useAttempt } from '../kit/actions';
import { logIn } from '../kit/api';
import { Field } from '../kit/fields';
import { Failure } from '../kit/loading';

const t = messages({
  en: {
    title: 'Log in to the console',
    key: 'Admin key',
    where: 'The setting secrets.admin_key. A first run writes it to secrets.env in the data folder.',
    name: 'Your name',
    why: 'Optional. It is recorded with each change that you make.',
    logIn: 'Log in',
    ended: 'Your session has ended. Log in again to go on.',
  },
  zh: {
    title: '登录管理后台',
    key: '管理密钥',
    where: '即配置项 secrets.admin_key。首次运行时会写入数据目录下的 secrets.env。',
    name: '你的姓名',
    why: '选填，会记录在你的每一项操作中。',
    logIn: '登录',
    ended: '登录已失效，请重新登录。',
  },
});

export function Login({ hasEnded }: { hasEnded: boolean }): JSX.Element {
  const { isBusy, error, run } = useAttempt();
  return (
    <main class="login stack">
      <div class="row spread">
        <div class="brand">
          <img src="assets/icon.svg" alt="" width={28} height={28} />
          <strong>orderonce</strong>
        </div>
        <LanguageSwitch />
      </div>
      <form
        class="card stack"
        onSubmit={submitting((values) => run(() => logIn(values.text('key') ?? '', values.text('name') ?? '')))}
      >
        <h1>{t.title}</h1>
        {hasEnded && !error && <Notice>{t.ended}</Notice>}
        <Field label={t.key} hint={t.where} name="key" type="password" autocomplete="current-password" required />
        <Field label={t.name} hint={t.why} name="name" autocomplete="username" maxLength={40} />
        {error && <Failure error={error} />}
        <button type="submit" class="button primary" aria-busy={isBusy}>
          {t.logIn}
        </button>
      </form>
    </main>
  );
}
