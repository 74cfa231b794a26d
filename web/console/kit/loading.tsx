// Reading from the server, with the three states that come before content: loading, failed and empty.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { messages } from '../../shared/language';
import { Loading, Notice } from '../../shared/widgets';
import { ask, Problem, writes } from './api';
import { useStore } from './store';

const t = messages({ en: { retry: 'Try again' }, zh: { retry: '重试' } });

export type Load<Body> = { body?: Body; error?: Error; reload: () => void };
const POLL_MS = 5000;

/** With a `query` it is a POST that only reads. What has loaded stays on the screen while it loads again. */
export function useLoad<Body>(
  url: string,
  { polls = false, query = undefined as object | undefined } = {},
): Load<Body> {
  const name = url + JSON.stringify(query);
  const [state, setState] = useState<{ name?: string; body?: Body; error?: Error }>({});
  const [round, setRound] = useState(0);
  const reload = (): void => setRound((count) => count + 1);
  const written = useStore(writes);
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const pollLater = (): void => {
      timer = window.setTimeout(() => (document.hidden ? pollLater() : reload()), POLL_MS);
    };
    ask<Body>(query ? 'POST' : 'GET', url, { body: query })
      .then((body) => isWanted && setState({ name, body }))
      .catch((error) => isWanted && setState((last) => ({ ...(last.name === name && last), name, error })))
      .finally(() => isWanted && polls && pollLater());
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [name, round, written]);
  return { ...(state.name === name && state), reload };
}

type FailureProps = { error: Error; advice?: string | false; children?: ComponentChildren };

export function Failure({ error, advice, children }: FailureProps): JSX.Element {
  return (
    <Notice tone="bad">
      <div class="row spread">
        <div class="words">
          <strong>{error.message}</strong>
          {advice && <p>{advice}</p>}
          {error instanceof Problem && error.detail && <p class="small">{error.detail}</p>}
        </div>
        {children}
      </div>
    </Notice>
  );
}

export function Loaded<Body>(props: { load: Load<Body>; children: (body: Body) => ComponentChildren }): JSX.Element {
  const { body, error, reload } = props.load;
  return (
    <>
      {error && (
        <Failure error={error}>
          <button type="button" class="button small" onClick={reload}>
            {t.retry}
          </button>
        </Failure>
      )}
      {body === undefined ? !error && <Loading /> : props.children(body)}
    </>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="empty">{children}</p>;
}
