import './table.css';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messages } from '../../shared/language';
import { withQuery } from './api';
import { Empty, Loaded, useLoad } from './loading';
import type { Page } from './types';

const t = messages({
  en: { previous: 'Previous', next: 'Next', page: (n: number) => `Page ${n}`, actions: 'Actions' },
  zh: { previous: '上一页', next: '下一页', page: (n) => `第 ${n} 页`, actions: '操作' },
});

/** A heading, the cell of a row, and its class. The column with no heading holds the row's buttons. */
export type Column<Row> = [heading: string, cell: (row: Row) => ComponentChildren, style?: 'number' | 'wide'];
type Props<Row> = { columns: Column<Row>[]; empty: string; keyOf?: (row: Row) => string };

/** On a phone each row becomes a block, with the headings beside the values. */
export function Table<Row>({ rows, columns, empty, keyOf }: Props<Row> & { rows: Row[] }): JSX.Element {
  if (rows.length === 0) return <Empty>{empty}</Empty>;
  return (
    <table class="list">
      <thead>
        <tr>
          {columns.map(([heading, , style]) => (
            <th key={heading} scope="col" class={style}>
              {heading || <span class="visually-hidden">{t.actions}</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={keyOf?.(row) ?? index}>
            {columns.map(([heading, cell, style]) => (
              <td key={heading} class={heading ? style : 'buttons'} data-heading={heading}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

const PAGE_SIZE = '20';

/** A list that the server pages. `keyOf` keeps an open dialog on its own row when the list changes under it. */
type PagedProps<Row, More> = Props<Row> & {
  url: string;
  keyOf: (row: Row) => string;
  above?: (page: More) => ComponentChildren;
};

export function PagedTable<Row, More = object>(props: PagedProps<Row, More>): JSX.Element {
  return <Pages key={props.url} {...props} />;
}

function Pages<Row, More>({ url, above, ...table }: PagedProps<Row, More>): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const load = useLoad<Page<Row> & More>(withQuery(url, { limit: PAGE_SIZE, cursor: cursors[0] }));
  const next = load.body?.next_cursor;
  return (
    <>
      <Loaded load={load}>
        {(page) => (
          <>
            {above?.(page)}
            <Table rows={page.data} {...table} />
          </>
        )}
      </Loaded>
      {(next || cursors.length > 0) && (
        <div class="row pager">
          <span class="muted small">{t.page(cursors.length + 1)}</span>
          <button
            type="button"
            class="button small"
            disabled={cursors.length === 0}
            onClick={() => setCursors(cursors.slice(1))}
          >
            {t.previous}
          </button>
          <button
            type="button"
            class="button small"
            disabled={!next}
            onClick={() => next && setCursors([next, ...cursors])}
          >
            {t.next}
          </button>
        </div>
      )}
    </>
  );
}
