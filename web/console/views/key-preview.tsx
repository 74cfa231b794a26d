// What a dry run found in a file of card keys, and the choices that change how it is read.
import type { JSX } from 'preact';
import { messages } from '../../shared/language';
import { Choice, Field } from '../kit/fields';

const t = messages({
  en: {
    format: 'Read as',
    formats: { text: 'A key a line', csv: 'Table (CSV)', xlsx: 'Workbook (xlsx)' },
    charset: 'Encoding',
    sheet: 'Sheet',
    firstLine: 'First line with a key',
    automatic: 'Automatic',
    rows: "The file's first rows",
    line: 'Line',
    column: (n: number) => `Column ${n}`,
    tick: 'Tick the columns that hold the key. Several are joined with ----.',
    stored: 'The first key as buyers will get it:',
    duplicate: (line: number, cause: string) => `Line ${line}: ${cause}`,
    causes: {
      repeated_in_file: 'earlier in this file',
      in_stock: 'already in stock',
      sold: 'already sold',
      other_product: 'belongs to another product',
    },
  },
  zh: {
    format: '文件格式',
    formats: { text: '每行一条', csv: '表格（CSV）', xlsx: '工作簿（xlsx）' },
    charset: '编码',
    sheet: '工作表',
    firstLine: '卡密起始行',
    automatic: '自动识别',
    rows: '文件的前几行',
    line: '行',
    column: (n) => `第 ${n} 列`,
    tick: '勾选卡密所在的列，多列将用 ---- 连接。',
    stored: '买家将收到的第一条卡密：',
    duplicate: (line, cause) => `第 ${line} 行：${cause}`,
    causes: {
      repeated_in_file: '与文件中前面的卡密重复',
      in_stock: '已在库存中',
      sold: '已售出',
      other_product: '属于其他商品',
    },
  },
});

/** All but the format are the import's query parameters. */
export type Options = { format: keyof typeof t.formats } & Partial<
  Record<'charset' | 'sheet' | 'column' | 'first_line', string>
>;

export type Preview = {
  format: Options['format'];
  sheet: string | null;
  sheets: string[];
  header_line: number | null;
  columns: string[];
  key_columns: number[];
  rows: { line: number; cells: string[] }[];
  keys: string[];
};

export type Report = {
  added: number;
  duplicates: number;
  first_line: number;
  duplicate_lines: { line: number; cause: keyof typeof t.causes }[];
};

type Props = { options: Options; onChange: (options: Options) => void };

const CHARSETS = {
  '': 'UTF-8',
  GB18030: 'GBK / GB18030',
  Big5: 'Big5',
  Shift_JIS: 'Shift JIS',
  'windows-1252': 'Windows-1252',
};
const SHOWN_DUPLICATES = 5;

export function FileOptions({ options, preview, onChange }: Props & { preview?: Preview }): JSX.Element {
  const { format, charset = '' } = options;
  const sheets = Object.fromEntries(preview?.sheets.map((name) => [name, name]) ?? []);
  return (
    <div class="options">
      <Choice
        label={t.format}
        options={t.formats}
        value={format}
        onChoose={(chosen) => onChange({ format: chosen, charset })}
      />
      {format !== 'xlsx' && (
        <Choice
          label={t.charset}
          options={CHARSETS}
          value={charset}
          onChoose={(chosen) => onChange({ ...options, charset: chosen })}
        />
      )}
      {preview && preview.sheets.length > 0 && (
        <Choice
          label={t.sheet}
          options={{ '': options.sheet ? t.automatic : `${t.automatic} (${preview.sheet ?? '—'})`, ...sheets }}
          value={options.sheet ?? ''}
          onChoose={(sheet) => onChange({ format, sheet })}
        />
      )}
      <Field
        key={`${format} ${options.sheet}`}
        label={t.firstLine}
        inputMode="numeric"
        placeholder={t.automatic}
        onChange={(event) => onChange({ ...options, first_line: event.currentTarget.value.trim() })}
      />
    </div>
  );
}

export function PreviewTable(props: Props & { preview: Preview; firstLine?: number }): JSX.Element | null {
  const { preview, firstLine, options, onChange } = props;
  if (preview.rows.length === 0) return null;
  const isTable = preview.format !== 'text';
  const width = Math.max(...preview.rows.map(({ cells }) => cells.length));
  const numbers = Array.from({ length: width }, (_, i) => i + 1);
  const chosen = options.column?.split(',').filter(Boolean).map(Number) ?? preview.key_columns;
  const toggle = (column: number): void =>
    onChange({ ...options, column: numbers.filter((n) => chosen.includes(n) !== (n === column)).join(',') });
  const isKey = (line: number, column: number): boolean =>
    line >= (firstLine ?? (preview.header_line ?? 0) + 1) && (!isTable || chosen.includes(column));
  return (
    <>
      {isTable && <p class="muted small">{t.tick}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <section class="sheet" tabIndex={0} aria-label={t.rows}>
        <table>
          <thead>
            <tr>
              <th scope="col">{t.line}</th>
              {numbers.map((n) => (
                <th key={n} scope="col">
                  {isTable ? (
                    <label>
                      <input type="checkbox" checked={chosen.includes(n)} onChange={() => toggle(n)} />
                      {preview.columns[n - 1] || t.column(n)}
                    </label>
                  ) : (
                    t.rows
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {preview.rows.map(({ line, cells }) => (
              <tr key={line}>
                <td>{line}</td>
                {numbers.map((n) => (
                  <td key={n} class={isKey(line, n) ? 'key' : undefined}>
                    {cells[n - 1]}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {preview.keys.length > 0 && (
        <p>
          {t.stored} <code>{preview.keys[0]}</code>
        </p>
      )}
    </>
  );
}

export function Duplicates({ report }: { report: Report }): JSX.Element {
  const lines = report.duplicate_lines
    .slice(0, SHOWN_DUPLICATES)
    .map(({ line, cause }) => t.duplicate(line, t.causes[cause]));
  return <p class="small">{[...lines, ...(report.duplicates > SHOWN_DUPLICATES ? ['…'] : [])].join(' · ')}</p>;
}
