import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { language, messages, switchLanguage } from './language';

const t = messages({
  en: { copy: 'Copy', copied: 'Copied', loading: 'Loading…' },
  zh: { copy: '复制', copied: '已复制', loading: '加载中…' },
});

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'info';
type Toned = { tone?: Tone; children: ComponentChildren };

export function Badge({ tone = 'plain', children }: Toned): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A message that screen readers speak when it appears. */
export function Notice({ tone = 'info', children }: Toned): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function Loading({ children = t.loading }: { children?: ComponentChildren }): JSX.Element {
  return (
    <p class="loading" role="status">
      {children}
    </p>
  );
}

export function LanguageSwitch(): JSX.Element {
  return (
    <button type="button" class="button quiet small" lang={language === 'zh' ? 'en' : 'zh-CN'} onClick={switchLanguage}>
      {language === 'zh' ? 'English' : '中文'}
    </button>
  );
}

/** A modal dialog, open while it is rendered. Escape calls `onClose`. */
export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} class="card" aria-labelledby={titleId} onClose={props.onClose}>
      <div class="stack">
        <h2 id={titleId}>{props.title}</h2>
        {props.children}
      </div>
    </dialog>
  );
}

// navigator.clipboard is missing on plain HTTP and refused in some apps' web views, where the command works. Safari
// ignores the command while nothing is selected.
async function copy(text: string): Promise<void> {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  document.addEventListener('copy', fill);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  if (!isCopied) await navigator.clipboard.writeText(text);
}

export function CopyButton({ text, label = t.copy }: { text: string; label?: string }): JSX.Element {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = isCopied ? setTimeout(() => setCopied(false), 2000) : undefined;
    return () => clearTimeout(timer);
  }, [isCopied]);
  return (
    <button
      type="button"
      class="button small"
      aria-live="polite"
      onClick={() =>
        copy(text).then(
          () => setCopied(true),
          () => setCopied(false),
        )
      }
    >
      {isCopied ? t.copied : label}
    </button>
  );
}

/** Hands the reader a file to save. */
export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
