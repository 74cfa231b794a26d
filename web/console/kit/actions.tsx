// Every change that an operator makes goes through one dialog: it says what will happen, and waits to be confirmed.
import type { ComponentChildren, JSX, TargetedEvent } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { messages } from '../../shared/language';
import { Dialog, download } from '../../shared/widgets';
import { call, Problem, type Written } from './api';
import { Values } from './fields';
import { Failure } from './loading';
import { Store, useStore } from './store';

const t = messages({
  en: {
    back: 'Back',
    done: 'Done.',
    replayed: 'This had already gone through. Nothing was done twice.',
    undecided: 'It may have gone through. Confirming again is safe: it cannot happen twice.',
    reused: 'Your earlier try went through, with the values that it had. Close this and look before you do more.',
  },
  zh: {
    back: '返回',
    done: '操作成功。',
    replayed: '此操作之前已经生效，没有重复执行。',
    undecided: '操作可能已经生效。可以放心再次确认，不会重复执行。',
    reused: '上一次提交已按当时的内容生效。请先关闭窗口核对，再继续操作。',
  },
});

const toast = new Store<{ text: string } | null>(null);
export const say = (text: string): void => toast.set({ text });

export function Toast(): JSX.Element {
  const shown = useStore(toast);
  useEffect(() => {
    const timer = setTimeout(() => toast.set(null), 5000);
    return () => clearTimeout(timer);
  }, [shown]);
  return <div aria-live="polite">{shown && <p class="toast">{shown.text}</p>}</div>;
}

export type Attempt = { isBusy: boolean; error?: Error; run: (work: () => Promise<unknown>) => Promise<void> };

/** Runs one piece of work at a time, and keeps its error. */
export function useAttempt(): Attempt {
  // A ref, since a second click can come before the next render.
  const isRunning = useRef(false);
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  const run = async (work: () => Promise<unknown>): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    }
    isRunning.current = false;
  };
  return { ...state, run };
}

export function submitting(submit: (values: Values) => void): (event: TargetedEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    submit(new Values(event.currentTarget));
  };
}

export function WriteFailure({ error }: { error: Error }): JSX.Element {
  const advice =
    error instanceof Problem && (error.isUndecided ? t.undecided : error.code === 'key_reused' && t.reused);
  return <Failure error={error} advice={advice} />;
}

type FormProps = {
  title: string;
  /** The confirming button's words, if they are not the title. */
  confirm?: string;
  isGrave?: boolean;
  submit: (values: Values) => Promise<Written | undefined>;
  children?: ComponentChildren;
};

export function ActionDialog(props: FormProps & { onClose: () => void }): JSX.Element {
  const { isBusy, error, run } = useAttempt();
  const send = (values: Values): Promise<void> =>
    run(async () => {
      const written = await props.submit(values);
      if (written) say(written.isReplay ? t.replayed : t.done);
      props.onClose();
    });
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <form class="stack" onSubmit={submitting(send)}>
        {props.children}
        {error && <WriteFailure error={error} />}
        <div class="row end">
          <button type="button" class="button" onClick={props.onClose}>
            {t.back}
          </button>
          <button
            type="submit"
            class={`button primary ${props.isGrave ? 'grave' : ''}`}
            aria-busy={isBusy}
            // The second half of a double click on the opening button is no confirmation.
            onClick={(event) => event.detail > 1 && event.preventDefault()}
          >
            {props.confirm ?? props.title}
          </button>
        </div>
      </form>
    </Dialog>
  );
}

type OpenerProps = { label: string; look?: string; children: (close: () => void) => ComponentChildren };

/** A button, and the dialog that it opens. */
export function Opener({ label, look = 'small', children }: OpenerProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setOpen(false);
    setTimeout(() => button.current?.focus());
  };
  return (
    <>
      <button ref={button} type="button" class={`button ${look}`} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && children(close)}
    </>
  );
}

export function ActionButton(
  props: Omit<FormProps, 'title'> & { label: string; title?: string; look?: string },
): JSX.Element {
  return (
    <Opener label={props.label} look={props.look}>
      {(close) => <ActionDialog confirm={props.label} {...props} title={props.title ?? props.label} onClose={close} />}
    </Opener>
  );
}

/** A link would not carry the session's header. */
export async function save(url: string, name: string): Promise<undefined> {
  download(name, (await call('GET', url)).content);
  return undefined;
}
