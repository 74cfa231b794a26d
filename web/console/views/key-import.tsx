// An import is first a dry run, which is repeated at each change of an option. Only what it showed can be confirmed.
import './key-import.css';
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../shared/format';
import { messages } from '../../shared/language';
import { Notice } from '../../shared/widgets';
import { submitting, useAttempt, WriteFailure } from '../kit/actions';
import { ask, Problem, path, withQuery, write } from '../kit/api';
import { Control, Field } from '../kit/fields';
import { Failure } from '../kit/loading';
import { Card } from '../kit/parts';
import type { Page } from '../kit/types';
import { Duplicates, FileOptions, type Options, type Preview, PreviewTable, type Report } from './key-preview';

const t = messages({
  en: {
    title: 'Import card keys',
    paste: 'Paste keys, one a line',
    file: 'Or choose a file',
    fileHint: 'Text, CSV or xlsx, up to 256 MiB. Nothing is stored until you confirm the preview.',
    tooLarge: 'The file has more than 256 MiB. Split it, and import each part.',
    preview: 'Preview',
    pasted: 'Pasted text',
    startOver: 'Start over',
    found: (added: string, skipped: string) => `New keys: ${added}. Duplicates, which are skipped: ${skipped}.`,
    confirm: (keys: string) => `Import ${keys} ${keys === '1' ? 'key' : 'keys'}`,
    imported: (added: string, skipped: string) => `Keys now on sale: ${added} more. Duplicates skipped: ${skipped}.`,
    chooseCharset: 'If the file is not in UTF-8, choose its encoding above. Excel on Chinese Windows saves GBK.',
    chooseSheet: 'Choose above the sheet that holds the keys.',
    chooseColumns: 'Tick the columns that hold the key.',
    sending: 'Sending the file',
    reading: 'Reading the file',
    storing: 'Storing the keys',
  },
  zh: {
    title: '导入卡密',
    paste: '粘贴卡密，每行一条',
    file: '或选择文件',
    fileHint: '支持文本、CSV 和 xlsx，最大 256 MiB。确认预览之前不会保存任何内容。',
    tooLarge: '文件超过 256 MiB，请拆分后分批导入。',
    preview: '预览',
    pasted: '粘贴的内容',
    startOver: '重新选择',
    found: (added, skipped) => `新卡密 ${added} 条，重复 ${skipped} 条（将跳过）。`,
    confirm: (keys) => `导入 ${keys} 条卡密`,
    imported: (added, skipped) => `已上架 ${added} 条卡密，跳过重复 ${skipped} 条。`,
    chooseCharset: '如果文件不是 UTF-8 编码，请在上方选择编码。中文版 Excel 保存的文件通常是 GBK。',
    chooseSheet: '请在上方选择卡密所在的工作表。',
    chooseColumns: '请勾选卡密所在的列。',
    sending: '正在上传',
    reading: '正在解析',
    storing: '正在写入',
  },
});

const MAX_FILE_SIZE = 256 * 2 ** 20;
const PROGRESS_POLL_MS = 500;
const TYPES = {
  text: 'text/plain',
  csv: 'text/csv',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
};

// By the name, since Windows reports a CSV file as a workbook.
function formatOf(name: string): Options['format'] {
  if (/\.xls[xmb]?$/i.test(name)) return 'xlsx';
  return /\.[ct]sv$/i.test(name) ? 'csv' : 'text';
}

type Step = { label: string; share?: number };
const uploading = (share: number): Step => (share < 1 ? { label: t.sending, share } : { label: t.reading });

function Progress({ label, share }: Step): JSX.Element {
  return (
    <div class="field small">
      {share === undefined ? `${label}…` : `${label} ${Math.floor(share * 100)}%`}
      <progress key={share === undefined} aria-label={label} {...(share !== undefined && { value: share })} />
    </div>
  );
}

/** Reports how far the server has come with storing, until the function that it returns is called. */
function followStoring(sku: string, report: (step: Step) => void): () => void {
  let isWanted = true;
  const timer = setInterval(async () => {
    const url = path`admin/v1/key-batches?sku=${sku}&limit=1`;
    // The import's own reply reports any failure.
    const batches = await ask<Page<{ progress: number | null }>>('GET', url).catch(() => undefined);
    const percent = batches?.data[0]?.progress;
    if (isWanted && percent != null) report({ label: t.storing, share: percent / 100 });
  }, PROGRESS_POLL_MS);
  return () => {
    isWanted = false;
    clearInterval(timer);
  };
}

function adviceFor({ format, rows, key_columns, sheets, header_line }: Preview, { sheet }: Options): string | false {
  if (!sheet && sheets.length > 1 && header_line === null) return t.chooseSheet;
  if (rows.length === 0) return format !== 'xlsx' && t.chooseCharset;
  return format !== 'text' && key_columns.length === 0 && t.chooseColumns;
}

type Trial = { options?: Options; report?: Report; preview?: Preview; error?: Error };
type ReviewProps = { sku: string; file: File; onEnd: (report?: Report) => void };

function Review({ sku, file, onEnd }: ReviewProps): JSX.Element {
  const [options, setOptions] = useState<Options>({ format: formatOf(file.name) });
  const [trial, setTrial] = useState<Trial>({});
  const [step, setStep] = useState(uploading(0));
  const importing = useAttempt();
  const { format, ...query } = options;
  const url = withQuery(path`admin/v1/products/${sku}/keys`, query);
  const body = file.slice(0, file.size, TYPES[format]);

  useEffect(() => {
    let isWanted = true;
    const onProgress = (share: number): void => void (isWanted && setStep(uploading(share)));
    ask<Report & { preview: Preview }>('POST', withQuery(url, { dry_run: 'true' }), { body, onProgress })
      .then((report): Trial => ({ report, preview: report.preview }))
      .catch(
        (error): Trial => ({ error, preview: error instanceof Problem ? (error.body as Trial).preview : undefined }),
      )
      .then((result) => isWanted && setTrial({ ...result, options }));
    return () => {
      isWanted = false;
    };
  }, [options]);

  const confirm = async (): Promise<void> => {
    const stopFollowing = followStoring(sku, setStep);
    const onProgress = (share: number): void => setStep(uploading(share));
    onEnd((await write<Report>('POST', url, { body, onProgress }).finally(stopFollowing)).body);
  };

  const isBusy = trial.options !== options || importing.isBusy;
  const { report, preview, error } = trial;
  return (
    <>
      <p class="words">
        <strong>{file.name}</strong>
      </p>
      <fieldset class="stack" disabled={importing.isBusy}>
        <FileOptions options={options} preview={preview} onChange={setOptions} />
        {preview && (
          <PreviewTable preview={preview} firstLine={report?.first_line} options={options} onChange={setOptions} />
        )}
      </fieldset>
      {isBusy && <Progress {...step} />}
      {!isBusy && error && <Failure error={error} advice={preview && adviceFor(preview, options)} />}
      {!isBusy && report && (
        <Notice tone={report.added > 0 ? 'info' : 'warn'}>
          {t.found(count(report.added), count(report.duplicates))}
          <Duplicates report={report} />
        </Notice>
      )}
      {importing.error && <WriteFailure error={importing.error} />}
      <div class="row end">
        <button type="button" class="button" disabled={importing.isBusy} onClick={() => onEnd()}>
          {t.startOver}
        </button>
        <button
          type="button"
          class="button primary"
          disabled={isBusy || !report?.added}
          onClick={() => importing.run(confirm)}
        >
          {t.confirm(count(report?.added ?? 0))}
        </button>
      </div>
    </>
  );
}

export function KeyImport({ sku }: { sku: string }): JSX.Element {
  const [file, setFile] = useState<File>();
  const [imported, setImported] = useState<Report>();
  const choose = (chosen?: File, report?: Report): void => {
    setFile(chosen);
    setImported(report);
  };
  const isTooLarge = (file?.size ?? 0) > MAX_FILE_SIZE;
  return (
    <Card title={t.title}>
      {imported && <Notice tone="good">{t.imported(count(imported.added), count(imported.duplicates))}</Notice>}
      {isTooLarge && <Notice tone="bad">{t.tooLarge}</Notice>}
      {file && !isTooLarge ? (
        <Review sku={sku} file={file} onEnd={(report) => choose(undefined, report)} />
      ) : (
        <div class="halves">
          <form
            class="stack tight"
            onSubmit={submitting((values) => choose(new File([values.untrimmed('keys')], t.pasted)))}
          >
            <Control label={t.paste}>
              {/* A spelling check may send the text to the browser's maker. */}
              {(ties) => <textarea {...ties} name="keys" rows={4} spellcheck={false} autocomplete="off" required />}
            </Control>
            <div>
              <button type="submit" class="button">
                {t.preview}
              </button>
            </div>
          </form>
          <Field
            label={t.file}
            hint={t.fileHint}
            type="file"
            onChange={(event) => choose(event.currentTarget.files?.[0])}
          />
        </div>
      )}
    </Card>
  );
}
