import { zip } from './zip.mjs';

export const WORKBOOK = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

/** An .xlsx file of `{sheet: rows}`, where each cell is text or a number. */
export function workbook(sheets) {
  const each = (items, write) => items.map(write).join('');
  const cell = (value) =>
    typeof value === 'number' ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const sheet = (rows) =>
    `<worksheet><sheetData>${each(rows, (row) => `<row>${each(row, cell)}</row>`)}</sheetData></worksheet>`;
  const links = (type, targets) =>
    `<Relationships>${each(targets, (target) => `<Relationship Id="${target}" Type="/${type}" Target="${target}"/>`)}</Relationships>`;
  const names = Object.keys(sheets);
  return zip({
    '_rels/.rels': links('officeDocument', ['book']),
    '_rels/book.rels': links(
      'worksheet',
      names.map((_, i) => i),
    ),
    book: `<workbook><sheets>${each(names, (name, i) => `<sheet name="${name}" r:id="${i}"/>`)}</sheets></workbook>`,
    ...Object.values(sheets).map(sheet),
  });
}
